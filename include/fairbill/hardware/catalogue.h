/* catalogue.h - devices, their peaks, and the weights that follow from them. */
#pragma once

#include "fairbill/base/error.h"

typedef enum {
    CATEGORY_FP64,
    CATEGORY_FP64_TENSOR,
    CATEGORY_FP32,
    CATEGORY_FP32_TENSOR,
    CATEGORY_FP16_TENSOR,
    CATEGORY_FP8_TENSOR,
    CATEGORY_FP4_TENSOR,
    CATEGORY_COUNT
} Category;

/* The id of the core whose weight is 1, unless a site chooses another. */
#define DEFAULT_BASELINE "xeon-8268"
#define CATALOGUE_RESOURCE "data/hardware.csv"

typedef enum { METHOD_FP64, METHOD_MAX_CATEGORY } Method;

/* One core, or one GPU as Slurm counts them. */
typedef struct Model {
    const char *id;   /* "a100" */
    const char *name; /* "NVIDIA A100 80GB SXM4" */
    bool is_gpu;
    bool is_common;                /* short lists show it, whether or not a site has it */
    double gflops[CATEGORY_COUNT]; /* dense; 0 where it lacks the category, NAN where unknown */
    double bandwidth_gb_s;         /* NAN where unknown */
    const char *source;            /* several are joined by ";" */
    const char *remark;
    const char *slurm_types;            /* its other names, with spaces between */
    const char *traits;                 /* words that may stand beside its name: "48gb pcie" */
    const char *quoted[CATEGORY_COUNT]; /* each figure as the catalogue has it: "989 sparse" */
    int count;                 /* the GPUs or cores that the quoted figures are totals of */
    int slices;                /* MIG compute slices; 0 where it cannot be divided */
    const struct Model *whole; /* the device that a MIG slice is part of, else NULL */
} Model;

typedef struct Catalogue Catalogue;

/* The built-in models, or those of `base_file`, with those of a site's hardware.csv added or
 * replacing them. Either file may be NULL. */
Catalogue *catalogue_load(const char *base_file, const char *site_file, GError **error);
void catalogue_free(Catalogue *catalogue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalogue, catalogue_free)

/* Of Model, in catalogue order, without MIG slices. */
const GPtrArray *catalogue_models(const Catalogue *catalogue);
/* By id, in any case; the error suggests a near one. A MIG slice goes by "a100-3g". */
const Model *catalogue_model(const Catalogue *catalogue, const char *id, GError **error);

/* The model that a Slurm GPU type most likely is, MIG slices included, or NULL. */
const Model *catalogue_guess_gpu(const Catalogue *catalogue, const char *slurm_type);
/* The ids of the others that a bare name could mean: "v100-sxm2, v100s", or "". */
char *catalogue_other_guesses(const Catalogue *catalogue, const char *slurm_type);

/* As catalogue_guess_gpu, but NULL where the type could mean models with different peaks. */
const Model *catalogue_known_gpu(const Catalogue *catalogue, const char *slurm_type);

/* What the Features of a node say of its hardware. */
typedef struct {
    const Model *model; /* NULL where they name none */
    bool is_guess;      /* they leave its peaks in doubt, as "v100" and "icelake" do */
    char feature[64];   /* the feature that named the model */
} FeatureMatch;

/* For a node that has GPUs. Their type in Slurm may be ""; if not, the features only choose among
 * its meanings, or stand in for a type that is not known. `features` has commas between. */
FeatureMatch catalogue_gpu_in_features(const Catalogue *catalogue, const char *features,
                                       const char *slurm_type);
/* The CPU model that a node's Features name. If they name only a generation ("icelake"), picks its
 * model with `cores_per_socket` cores (0 if not known), else a typical one. Not thread-safe. */
FeatureMatch catalogue_cpu_in_features(const Catalogue *catalogue, const char *features,
                                       int cores_per_socket);

/* Whether a Slurm type can mean that model. */
bool catalogue_type_fits(const Catalogue *catalogue, const char *slurm_type, const Model *model);

/* What one GPU of a Slurm type is on a device of that model: a MIG slice of it, or all of it. */
const Model *catalogue_part(const Catalogue *catalogue, const Model *device,
                            const char *slurm_type);

/* NULL where the model has no slice of that size. */
const Model *catalogue_slice(const Catalogue *catalogue, const Model *whole, int slices);
