//! The names of operators and of the user's functions, each held once, and with no folders in them.

use std::collections::HashMap;

use super::limits;
use crate::text::shortened;

const LONGEST_NAME: usize = 120;
const LONGEST_STACK_BYTES: usize = 1 << 13;
const MOST_STACKS: usize = 4096;
/// How a frame that is not the user's begins. The profiler leaves out the folder that a package is installed in.
const LIBRARIES: &str = "torch/ torchvision/ torchaudio/ torchmetrics/ triton/ numpy/ PIL/ lightning/ pytorch_lightning/ \
    lightning_fabric/ lightning_utilities/ transformers/ accelerate/ datasets/arrow deepspeed/ tqdm/ multiprocessing/ \
    concurrent/ logging/ importlib/ collections/ threading.py queue.py contextlib.py runpy.py selectors.py typing.py \
    functools.py inspect.py enum.py copy.py socket.py hmac.py random.py warnings.py loaderlab_probe.py";

/// A name is its index, and 0 is none.
#[derive(Default)]
pub struct Names {
    texts: Vec<String>,
    of_operators: HashMap<Vec<u8>, u32>,
    of_stacks: HashMap<Vec<u8>, u32>,
}

impl Names {
    pub fn text(&self, name: u32) -> Option<&str> {
        self.texts.get(name.checked_sub(1)? as usize).map(String::as_str)
    }

    pub(super) fn of(&mut self, written: &[u8]) -> u32 {
        let written = &written[..written.len().min(4 * LONGEST_NAME)];
        match self.of_operators.get(written) {
            Some(&name) => name,
            None if self.texts.len() == limits::NAMES => 0,
            None => {
                self.texts.push(without_paths(&String::from_utf8_lossy(written)));
                *self.of_operators.entry(written.into()).or_insert(self.texts.len() as u32)
            }
        }
    }

    /// The innermost of these frames that is the user's own. They are like `train.py(12): main`, with `;` between.
    pub(super) fn own_frame(&mut self, stack: &[u8]) -> u32 {
        let stack = &stack[..stack.len().min(LONGEST_STACK_BYTES)];
        if let Some(&name) = self.of_stacks.get(stack) {
            return name;
        }
        let text = String::from_utf8_lossy(stack).replace('\\', "/");
        let file_and_function = |frame: &str| {
            let (path, function) = frame.split_once("): ")?;
            Some(format!("{}): {function}", path.rsplit('/').next()?))
        };
        let own = text.split(';').filter(|frame| is_own(frame)).find_map(file_and_function);
        let name = own.map_or(0, |frame| self.of(frame.as_bytes()));
        if self.of_stacks.len() == MOST_STACKS {
            self.of_stacks.clear();
        }
        *self.of_stacks.entry(stack.into()).or_insert(name)
    }
}

fn is_own(frame: &str) -> bool {
    let is_installed = ["-packages/", "/lib/python", "/Lib/"].iter().any(|folder| frame.contains(folder));
    let is_builtin = frame.starts_with('<') && !frame.starts_with("<ipython");
    !is_installed && !is_builtin && !LIBRARIES.split_whitespace().any(|library| frame.starts_with(library))
}

/// Of a word that is a path, only the last part stays. One slash between words, as in `loss/backward`, makes no path.
pub fn without_paths(text: &str) -> String {
    let is_separator = |letter| matches!(letter, '/' | '\\');
    let word = |word: &str| {
        let (before, last) = word.rsplit_once(is_separator).unwrap_or(("x", word));
        let is_path = before.contains(is_separator)
            || before.chars().last().is_none_or(|it| "~.:=('\"".contains(it))
            || last.contains('.');
        (if is_path { last } else { word }).replace(char::is_control, " ")
    };
    shortened(&Vec::from_iter(text.split(' ').map(word)).join(" "), LONGEST_NAME)
}
