//! Which lesson explains a finding of a user's job. Where none is about the same thing, there is no link.

use crate::analysis::Knobs;
use crate::evidence::Evidence;
use crate::finding::Finding;

/// A rule that knows more than the finding's kind names its lesson itself.
pub fn fitting(evidence: &Evidence, finding: &Finding) -> Option<&'static str> {
    Some(match finding.kind.as_str() {
        "slow_storage" => "storage-or-decoding",
        "slow_input" if finding.place.is_some() => "read-a-diagnosis",
        "slow_host" => "metric-every-step",
        // Where the loader cannot be seen, the host's time may be its loading.
        "host_code" if evidence.facts.knows_loader_wait => "metric-every-step",
        "checkpoint" | "validation" => "checkpoint-pause",
        "synchronisation" => "loss-item",
        "launching" => "small-batches",
        _ => return None,
    })
}

/// For going from the `present` settings to the `advised` ones.
pub fn of_settings(present: Knobs, advised: Knobs) -> Option<&'static str> {
    let (present, advised) = (present.effective(), advised.effective());
    if advised.num_workers == 0 {
        None
    } else if advised.num_workers > present.num_workers {
        Some("starved-gpu")
    } else if advised.persistent_workers && !present.persistent_workers {
        Some("epoch-pause")
    } else if advised.prefetch_factor > present.prefetch_factor {
        Some("uneven-batches")
    } else {
        (advised.num_workers < present.num_workers).then_some("too-many-workers")
    }
}
