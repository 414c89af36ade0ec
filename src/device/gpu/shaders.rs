//! The files of `shaders/` and the names that their templates may use, as types. A name that is misspelt
//! in Rust does not compile, and one that is misspelt in WGSL fails a test.

macro_rules! source {
    ($path:literal) => {
        include_str!(concat!(env!("LOADERLAB_SHADERS"), "/", $path, ".wgsl"))
    };
}

macro_rules! shaders {
    (entry_points { $($variant:ident = $path:literal,)+ } includes { $($include:literal,)+ }) => {
        /// A file with an entry point.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Shader {
            $($variant),+
        }

        /// Each file's path and text, starting with those of `Shader` in order.
        pub static FILES: &[(&str, &str)] = &[$(($path, source!($path)),)+ $(($include, source!($include)),)+];
    };
}

shaders! {
    entry_points {
        Adam = "adam",
        Augment = "augment",
        BatchNormForward = "batchnorm/forward",
        BatchNormInputGradient = "batchnorm/input_gradient",
        BatchNormMoments = "batchnorm/moments",
        BatchNormStatistics = "batchnorm/statistics",
        BatchNormSums = "batchnorm/sums",
        BatchNormWeightGradient = "batchnorm/weight_gradient",
        Copy = "copy",
        CrossEntropy = "cross_entropy",
        Dropout = "dropout",
        FindOverflow = "find_overflow",
        Gelu = "gelu",
        Lookahead = "lookahead",
        MatmulForward = "matmul/forward",
        MatmulInputGradient = "matmul/input_gradient",
        MatmulWeightGradient = "matmul/weight_gradient",
        MeanLoss = "mean_loss",
        NaiveForward = "naive/forward",
        NaiveInputGradient = "naive/input_gradient",
        NaiveWeightGradient = "naive/weight_gradient",
        PadChannels = "pad_channels",
        Pool = "pool",
        PoolGradient = "pool_gradient",
        Scale = "scale",
        Sgd = "sgd",
    }
    includes {
        "batchnorm/normalised",
        "matmul/add_partials",
        "matmul/cooperative",
        "matmul/gemm",
        "matmul/patches",
        "matmul/registers",
        "matmul/subgroup",
        "matmul/sum",
        "matmul/weights",
        "matmul/workgroup",
        "shared/param_group",
        "shared/pool",
        "shared/prelude",
        "shared/reduce",
        "shared/store",
    }
}

impl Shader {
    /// Such as `matmul/forward`.
    pub fn path(self) -> &'static str {
        FILES[self as usize].0
    }

    pub fn source(self) -> &'static str {
        FILES[self as usize].1
    }

    pub fn is_template(self) -> bool {
        !matches!(self, Self::NaiveForward | Self::NaiveInputGradient | Self::NaiveWeightGradient)
    }
}

macro_rules! constants {
    ($(#[$doc:meta] $type:ident { $($name:ident),+ })+) => {$(
        #[$doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "spelt as in WGSL")]
        pub enum $type {
            $($name),+
        }

        impl $type {
            pub const NAMES: &[&str] = &[$(stringify!($name)),+];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }
    )+};
}

constants! {
    /// What an `#if` can test.
    Flag {
        ACCUMULATE, ADDEND, ADD_PARTIALS, BACKWARD, COOPERATIVE, F16, F16_OUTPUT, F16_PRODUCTS, FLAT, GATE,
        MATRICES_OF_16, MAXIMUM, NESTEROV, PADDED, PARTIALS, REGISTERS, RELU, STRIDED, SUBGROUPS, WORKGROUP
    }
    /// Constants of type `u32`, which a `#for` can count to.
    U32 {
        CELL, CHANNELS, COLUMNS, COLUMN_PAIRS, COLUMN_TILES, COVER, FIRST_BIAS, FIRST_COLUMN, FIRST_IMAGE, FIRST_QUAD,
        GRADIENT_QUADS, GROUP_COLUMNS, GROUP_ROWS, GROWTH_INTERVAL, IMAGES, INPUT_SIDE, KERNEL, LAST_TAP, LAYER,
        LEFT_ALONG_DEPTH, LEFT_FETCHES, MATRICES, OUTPUT_QUADS, OUTPUT_SIDE, PAD, PARTS, PIXELS, QUADS,
        RIGHT_ALONG_DEPTH, RIGHT_FETCHES, ROW_CAPACITY, ROW_PAIRS, ROW_TILES, SIDE, SIZE, SLICE_DEPTH, SOURCE_QUADS,
        SOURCE_SIDE, SPLITS, SPLIT_DEPTH, SPLIT_ROWS, STRIDE, TAP_QUADS, THREAD_COLUMNS, THREAD_ROWS, THRESHOLD,
        TILE_COLUMNS, TILE_ROWS, WEIGHT_QUADS, WINDOW
    }
    /// Constants of type `f32`.
    F32 {
        BIAS_LR_SCALE, BIAS_WEIGHT_DECAY, EPSILON, LOG_BETA2, LR_SCALE, MOMENTUM, ONE_MINUS_BETA2, SCALE, SMOOTHING,
        WEIGHT_DECAY
    }
}
