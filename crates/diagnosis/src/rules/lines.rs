//! The lines of the user's own code that the loop loses most by.

use crate::evidence::Evidence;
use crate::finding::Finding;
use crate::idle::{Cause, Site};
use crate::messages::Sentence;
use crate::sampled::{Line, Nature, Sampled};
use crate::text::duration;
use crate::wall_clock::Part;

/// A loss with less of the time than this is listed, but is no finding. Samples are too few to be sure of it.
pub const WORTH_A_FINDING: f64 = 0.08;
const MOST_LINES: usize = 4;
const MOST_SITES: usize = 3;

const DECODERS: &str = "PIL cv2 imread imdecode decode_image decode_jpeg read_image";

const FROM_ARRAYS: &str = "batch = torch.from_numpy(np.stack(arrays))";
const FROM_COLUMNS: &str = "self.rows = table[columns].to_numpy()  # once, in __init__";

pub fn costly_lines(evidence: &Evidence) -> Vec<Finding> {
    let Some(sampled) = &evidence.job.sampled else { return Vec::new() };
    let is_named = |line: &&Line| line.is_direct && matches!(line.part, Part::Input | Part::Host);
    let lines = sampled.lines_of(Nature::Code).filter(is_named);
    let costly = lines.filter(|line| own_share(sampled, line) >= WORTH_A_FINDING || line.growth.is_some());
    costly.take(MOST_LINES).map(|line| of_line(sampled, line)).collect()
}

/// Where there are too many threads, the time that they took from a line is theirs.
fn own_share(sampled: &Sampled, line: &Line) -> f64 {
    if sampled.oversized_pool().is_some() { line.share - line.crowded_share } else { line.share }
}

fn of_line(sampled: &Sampled, line: &Line) -> Finding {
    let (kind, name, remedy, code) = if let Some(growth) = line.growth {
        let remedy =
            sentence!(remedy_line_grows, from = duration(growth.from_ms), to = duration(growth.to_ms));
        ("slowing_down", sentence!(cause_slowing_down), remedy, None)
    } else if line.part == Part::Host {
        ("slow_host", Cause::HostCode.label(), remedy_on_the_host(line), None)
    } else if 2.0 * line.storage_share > line.share {
        ("slow_storage", sentence!(cause_slow_storage), sentence!(remedy_slow_storage), None)
    } else {
        let (remedy, code) = remedy_of_input(line);
        ("slow_input", sentence!(cause_slow_input), remedy, code)
    };
    let share = own_share(sampled, line);
    let finding = at_line(Finding::new(kind, name, share, sampled.step_ms, remedy), line);
    let decodes = kind == "slow_input" && line.goes_into(DECODERS);
    Finding { code: code.map(String::from), lesson: decodes.then(|| "decode-once".into()), ..finding }
}

pub fn at_line(finding: Finding, line: &Line) -> Finding {
    let cause = match line.part {
        Part::Input => Some(Cause::Loader),
        Part::Host => Some(Cause::HostCode),
        _ => None,
    };
    Finding { cause, place: line.place.clone(), location: Some(line.location()), ..finding }
}

/// For a loss that is spread over several lines. It is placed at the largest.
pub fn over_lines(finding: Finding, lines: &[&Line], sampled: &Sampled) -> Finding {
    match lines {
        [] => finding,
        [largest, ..] if largest.share >= 0.8 * finding.share => at_line(finding, largest),
        // A site is told by its time in a step, which is unknown from outside. So one line is named, with its call.
        [largest, ..] if sampled.step_ms == 0.0 => {
            let is_telling = |line: &&&Line| line.is_direct && line.through.is_some();
            at_line(finding, lines.iter().take(MOST_SITES).find(is_telling).unwrap_or(largest))
        }
        [largest, ..] => {
            let site = |line: &&Line| Site {
                operator: line.through.as_ref().map(|call| match &call.package {
                    Some(package) => format!("{} ({package})", call.name),
                    None => call.name.clone(),
                }),
                code: match &line.place {
                    Some(place) if line.is_direct => Some(format!("{}:{}", place.file, place.line)),
                    _ => None,
                },
                ms: line.share * sampled.step_ms,
            };
            let sites = lines.iter().take(MOST_SITES).map(site).collect();
            Finding { sites, location: None, ..at_line(finding, largest) }
        }
    }
}

pub fn remedy_of_input(line: &Line) -> (Sentence, Option<&'static str>) {
    let tokenises = line.through.as_ref().is_some_and(|call| call.name.contains("tokeni"));
    if line.goes_into("pandas iloc loc") {
        (sentence!(remedy_pandas), Some(FROM_COLUMNS))
    } else if line.goes_into("tensor as_tensor Tensor FloatTensor LongTensor") {
        (sentence!(remedy_tensor_from_list), Some(FROM_ARRAYS))
    } else if line.goes_into("deepcopy") {
        (sentence!(remedy_deep_copy), None)
    } else if tokenises || line.goes_into("tokenizers transformers sentencepiece tiktoken") {
        (sentence!(remedy_tokenising), None)
    } else if line.goes_into(DECODERS) {
        (sentence!(remedy_pictures), None)
    } else if line.goes_into("torchvision albumentations monai timm") {
        (sentence!(remedy_transforms), None)
    } else {
        (sentence!(remedy_line_of_input), None)
    }
}

pub fn remedy_on_the_host(line: &Line) -> Sentence {
    if line.goes_into("numpy sklearn scipy torchmetrics") {
        sentence!(remedy_metric)
    } else if line.goes_into("wandb mlflow comet_ml tensorboard tensorboardX logging matplotlib tqdm print") {
        sentence!(remedy_logging)
    } else {
        sentence!(remedy_line_on_the_host)
    }
}
