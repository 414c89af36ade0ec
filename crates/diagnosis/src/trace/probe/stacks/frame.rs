//! One frame of a sampled stack, and what the names in it say. Lists of names have spaces between them.

use serde::Deserialize;

use crate::finding::Place;
use crate::text::shortened;
use crate::trace::read::without_paths;

const MOST_SOURCE_CHARACTERS: usize = 200;

const LOADERS: &str = "torch.utils.data torchdata webdataset datasets accelerate.data_loader monai.data \
    timm.data ultralytics.data litdata streaming ffcv nvidia.dali grain tensorflow.python.data \
    tensorflow_datasets keras.src.trainers.data_adapters keras.src.trainers.epoch_iterator tokenizers \
    lightning.pytorch.loops.fetchers pytorch_lightning.loops.fetchers";
const MODELS: &str = "torch.nn torch.autograd torch.amp torch.cuda.amp torch.cuda.graphs torch._dynamo \
    torch._inductor torch._functorch torch._compile torch.distributed deepspeed jax jaxlib flax optax \
    keras.src.layers keras.src.optimizers";
/// Work for people and their logs, even where it is written as a module or calls one.
const REPORTING: &str = "torchmetrics sklearn matplotlib wandb mlflow comet_ml tensorboard tensorboardX \
    torch.utils.tensorboard logging";
const SAVING_MODULES: &str =
    "torch.serialization safetensors orbax torch.distributed.checkpoint keras.src.saving";
const SAVING_NAMES: &str = "save save_file save_model save_weights save_pretrained save_checkpoint \
    _save_checkpoint save_state state_dict";
const FILE_CALLS: &str = "open read readinto readline readlines read_bytes read_text load loadtxt fromfile \
    imread read_image read_file read_csv read_parquet read_table read_row_group stat listdir scandir exists \
    seek recv_into urlopen";
const WAITING_CALLS: &str = "get wait join result acquire recv";
const DEVICE_WAITS: &str = "item cpu numpy tolist synchronize to cuda float block_until_ready";
const FETCHING: &str = "get next load sample fetch make read prepare draw";
const PREPARING: [&str; 4] = ["tokeni", "collate", "augment", "preprocess"];
const VALIDATING: &str = "val valid validate validation eval evaluate evaluation test";

#[derive(Deserialize)]
pub struct Frame {
    pub file: String,
    pub line: u32,
    pub function: String,
    /// `None` for the user's own code.
    module: Option<String>,
    /// What it calls or indexes, such as `time.sleep`. It is known of own frames and of innermost ones.
    pub call: Option<String>,
    marks: Vec<Mark>,
    /// Only if the user has asked for it.
    source: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Generator,
    /// Its function puts into a queue, or the like.
    HandsOver,
    StandardLibrary,
    /// The line's result reaches the model.
    MakesInput,
    /// The line's result reaches the backward pass.
    MakesLoss,
    NoGrad,
    /// The line is in a loop of its function.
    InLoop,
    #[serde(other)]
    Unknown,
}

pub fn is_among(name: &str, names: &str) -> bool {
    names.split_whitespace().any(|it| it == name)
}

impl Frame {
    /// The file may have been edited.
    pub(super) fn tidy(&mut self) {
        for text in
            [&mut self.file, &mut self.function].into_iter().chain(&mut self.module).chain(&mut self.call)
        {
            *text = without_paths(text);
        }
        if let Some(source) = &mut self.source {
            *source = shortened(source, MOST_SOURCE_CHARACTERS).replace(char::is_control, " ");
        }
    }

    pub fn is_own(&self) -> bool {
        self.module.is_none()
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.marks.contains(&mark)
    }

    pub fn package(&self) -> Option<&str> {
        self.module.as_deref()?.split('.').next()
    }

    /// Whether it is of one of these modules, or of one below them.
    pub fn is_in(&self, modules: &str) -> bool {
        let Some(module) = &self.module else { return false };
        let mut rests = modules.split_whitespace().filter_map(|prefix| module.strip_prefix(prefix));
        rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    pub fn call_name(&self) -> Option<&str> {
        self.call.as_deref()?.rsplit('.').next()
    }

    pub fn calls(&self, names: &str) -> bool {
        self.call_name().is_some_and(|name| is_among(name, names))
    }

    pub fn is_of_the_function_of(&self, other: &Self) -> bool {
        self.function == other.function && self.file == other.file && self.module == other.module
    }

    /// A comprehension or a lambda, which people think of as part of the line that holds it.
    pub fn is_inline(&self) -> bool {
        self.function.starts_with('<') && self.function != "<module>"
    }

    pub fn place(&self) -> Place {
        let (file, function) = (self.file.clone(), self.function.clone());
        Place { file, line: self.line, function, source: self.source.clone() }
    }

    fn has_word(&self, words: &str) -> bool {
        self.function.to_lowercase().split('_').any(|word| is_among(word, words))
    }

    pub fn is_a_loader(&self) -> bool {
        self.is_in(LOADERS)
    }

    pub fn loads(&self) -> bool {
        if !self.is_own() {
            return self.is_a_loader() || self.file.starts_with("tokenization_");
        }
        is_among(&self.function, "__next__ __iter__ __getitem__ __getitems__")
            || (self.has_word("batch batches minibatch data") && self.has_word(FETCHING))
            || PREPARING.iter().any(|word| self.function.contains(word))
    }

    pub fn trains(&self) -> bool {
        self.is_in(MODELS) || (self.is_in("torch") && self.function == "backward")
    }

    pub fn reports(&self) -> bool {
        self.is_in(REPORTING)
    }

    pub fn saves(&self) -> bool {
        let is_named_so = if self.is_own() {
            self.has_word("save") && self.has_word("checkpoint ckpt model state weights snapshot")
        } else {
            self.is_in(SAVING_MODULES) || (is_among(&self.function, SAVING_NAMES) && !self.is_in("PIL numpy"))
        };
        is_named_so || self.call.as_deref().is_some_and(|call| is_among(call, "torch.save pickle.dump"))
    }

    /// It counts only for a function that ordinary steps do not call.
    pub fn may_validate(&self) -> bool {
        self.has(Mark::NoGrad) || self.is_named_as_validating()
    }

    pub fn is_named_as_validating(&self) -> bool {
        self.has_word(VALIDATING) && !self.is_in("pandas numpy sklearn")
    }

    /// These four are asked of an innermost frame.
    pub fn sleeps(&self) -> bool {
        self.calls("sleep")
    }

    pub fn reads_a_file(&self) -> bool {
        self.calls(FILE_CALLS) || self.is_in("h5py lmdb fsspec pyarrow.parquet ssl")
    }

    pub fn may_wait_for_a_thread(&self) -> bool {
        self.calls(WAITING_CALLS)
    }

    pub fn may_wait_for_the_device(&self) -> bool {
        self.calls(DEVICE_WAITS) || self.function == "synchronize"
    }
}
