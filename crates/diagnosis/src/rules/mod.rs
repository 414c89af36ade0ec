//! The rules. Each is a small pure function of the [`Evidence`], and is listed here for the sources that it suits.
//! The two lists are apart so that the page, which runs the first at every step, links none of the second.

mod headline;
mod idle;
mod interludes;
mod lessons;
mod lines;
mod loading;
mod machine;
mod over_time;
mod script;
mod settings;
mod wall_clock;
mod waste;

pub use self::settings::suggestion;
use crate::evidence::Evidence;
use crate::finding::Finding;
use crate::messages::Sentence;
use crate::summary::Wording;

pub const OF_OUR_TRAINER: Rules = Rules {
    leading: &[loading::doubt, loading::uneven_waiting, loading::largest_part],
    findings: &[
        interludes::host_work,
        interludes::pauses,
        settings::better_settings,
        loading::slow_input,
        settings::launch_overhead,
    ],
    several: &[],
    for_the_rest: &[],
    remarks: &[loading::more_workers_will_not_help, settings::spare_workers],
    lesson: |_, _| None,
};

pub const OF_A_JOB: Rules = Rules {
    leading: &[],
    findings: &[
        wall_clock::hang,
        machine::idle_workers,
        machine::affinity,
        machine::too_many_threads,
        machine::shared_memory,
        machine::memory_growth,
        over_time::shared_gpu,
        over_time::throttled_gpu,
        waste::large_batches,
        waste::row_by_row,
        waste::garbage_collection,
        waste::empty_cache,
        waste::anomaly_mode,
        waste::recompiling,
        wall_clock::checkpoint,
        loading::slow_input,
        idle::synchronisation,
        idle::blocking_copy,
        idle::launching,
        idle::other_ranks,
        idle::unexplained,
    ],
    several: &[lines::costly_lines, wall_clock::validation],
    for_the_rest: &[
        script::better_loader,
        idle::starved,
        idle::host_code,
        wall_clock::rest_of_input,
        wall_clock::rest_of_host,
        over_time::slower_since,
        wall_clock::slowing_down,
    ],
    remarks: &[
        loading::doubt,
        loading::largest_part,
        script::out_of_order,
        loading::more_workers_will_not_help,
        machine::few_shards,
        idle::communication,
        idle::limits_of_a_profile,
        script::caching,
        script::loader_with_no_gain,
        script::handing_over,
        script::epoch_pause,
        wall_clock::no_round_seen,
        over_time::quicker_since,
        over_time::nothing_was_tried,
    ],
    lesson: lessons::fitting,
};

/// It is given what the rules before it have found.
type RuleForTheRest = fn(&Evidence, &[Finding]) -> Option<Finding>;

pub struct Rules {
    /// Remarks that are told before the findings.
    leading: &'static [fn(&Evidence) -> Option<Sentence>],
    findings: &'static [fn(&Evidence) -> Option<Finding>],
    several: &'static [fn(&Evidence) -> Vec<Finding>],
    for_the_rest: &'static [RuleForTheRest],
    remarks: &'static [fn(&Evidence) -> Option<Sentence>],
    lesson: fn(&Evidence, &Finding) -> Option<&'static str>,
}

impl Rules {
    pub fn apply(&self, evidence: &Evidence) -> (Vec<Finding>, Wording) {
        let mut findings = Vec::new();
        let singly = self.findings.iter().filter_map(|rule| rule(evidence));
        for finding in singly.chain(self.several.iter().flat_map(|rule| rule(evidence))) {
            insert_by_share(&mut findings, finding);
        }
        for rule in self.for_the_rest {
            if let Some(finding) = rule(evidence, &findings) {
                insert_by_share(&mut findings, finding);
            }
        }
        for finding in findings.iter_mut().filter(|finding| finding.lesson.is_none()) {
            finding.lesson = (self.lesson)(evidence, finding).map(String::from);
        }
        let wording = Wording {
            headline: headline::headline(evidence),
            leading: self.leading.iter().filter_map(|rule| rule(evidence)).collect(),
            remarks: self.remarks.iter().filter_map(|rule| rule(evidence)).collect(),
        };
        (findings, wording)
    }
}

/// Of equal ones, the first to be found stays first.
fn insert_by_share(findings: &mut Vec<Finding>, finding: Finding) {
    let place = findings.partition_point(|other| other.share >= finding.share);
    findings.insert(place, finding);
}
