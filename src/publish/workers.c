/* workers.c - numbered tasks, shared among forked processes.
 *
 * Processes, since cairo and the font libraries take global locks that hold threads back. */
#include "publish/workers.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORKERS = 16, LEAST_TASKS_EACH = 4 };

/* In memory that all the processes share. */
typedef struct {
    atomic_size_t next, done;
    atomic_bool failed;
    char message[2048]; /* of the first failure */
} Progress;

typedef struct {
    size_t count;
    WorkerTask task;
    void *context;
    Progress *progress;
} Pool;

static void work(const Pool *pool)
{
    Progress *progress = pool->progress;
    for (size_t index; !progress->failed && (index = progress->next++) < pool->count;) {
        g_autoptr(GError) error = NULL;
        if (pool->task(index, pool->context, &error))
            progress->done++;
        else if (!atomic_exchange(&progress->failed, true))
            g_strlcpy(progress->message, error->message, sizeof progress->message);
    }
}

/* Returns how many started: with fewer, the work only takes longer. */
static size_t start_children(const Pool *pool, pid_t children[MOST_WORKERS])
{
    size_t workers = MIN(MIN(g_get_num_processors(), MOST_WORKERS), pool->count / LEAST_TASKS_EACH);
    size_t started = 0;
    while (started + 1 < workers) {
        pid_t child = fork();
        if (child < 0)
            break;
        if (child == 0) {
            work(pool);
            _exit(0);
        }
        children[started++] = child;
    }
    return started;
}

/* Returns the signal that ended one of them, or 0. */
static int await_children(const pid_t *children, size_t count)
{
    int signal_number = 0;
    for (size_t i = 0; i < count; i++) {
        int status = 0;
        while (waitpid(children[i], &status, 0) < 0 && errno == EINTR)
            continue;
        if (WIFSIGNALED(status))
            signal_number = WTERMSIG(status);
    }
    return signal_number;
}

static bool check_progress(const Pool *pool, int signal_number, GError **error)
{
    if (pool->progress->failed)
        return fail(error, "%s", pool->progress->message);
    if (pool->progress->done < pool->count)
        return fail(error, "a process that was drawing reports died (%s); try again",
                    signal_number ? g_strsignal(signal_number) : "cause unknown");
    return true;
}

bool workers_run(size_t count, WorkerTask task, void *context, GError **error)
{
    Progress *progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (progress == MAP_FAILED)
        return fail(error, "cannot start drawing: %s", g_strerror(errno));
    Pool pool = {count, task, context, progress};
    pid_t children[MOST_WORKERS];
    malloc_trim(0); /* or each process would carry the memory that reading has freed */
    size_t started = start_children(&pool, children);
    work(&pool);
    bool ok = check_progress(&pool, await_children(children, started), error);
    munmap(progress, sizeof *progress);
    return ok;
}
