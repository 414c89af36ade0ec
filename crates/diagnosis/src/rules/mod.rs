//! The rules. Each is a small pure function of the [`Evidence`], and is listed here for the sources that it suits.
//! The two lists are apart so that the page, which runs the first at every step, links none of the second.

mod headline;
mod idle;
mod loading;
mod script;
mod settings;

pub use self::settings::suggestion;
use crate::evidence::Evidence;
use crate::finding::Finding;
use crate::messages::Sentence;
use crate::summary::Wording;

pub const OF_OUR_TRAINER: Rules = Rules {
    leading: &[loading::doubt, loading::largest_part],
    findings: &[settings::better_settings, loading::slow_input, settings::launch_overhead],
    remarks: &[loading::more_workers_will_not_help, settings::spare_workers],
};

pub const OF_A_JOB: Rules = Rules {
    leading: &[],
    findings: &[
        script::better_loader,
        loading::slow_input,
        idle::starved,
        idle::synchronisation,
        idle::blocking_copy,
        idle::launching,
        idle::host_code,
        idle::other_ranks,
        idle::unexplained,
    ],
    remarks: &[
        loading::doubt,
        loading::largest_part,
        script::out_of_order,
        loading::more_workers_will_not_help,
        idle::communication,
        idle::limits_of_a_profile,
        script::caching,
        script::loader_with_no_gain,
        script::handing_over,
        script::epoch_pause,
    ],
};

pub struct Rules {
    /// Remarks that are told before the findings.
    leading: &'static [fn(&Evidence) -> Option<Sentence>],
    findings: &'static [fn(&Evidence) -> Option<Finding>],
    remarks: &'static [fn(&Evidence) -> Option<Sentence>],
}

impl Rules {
    pub fn apply(&self, evidence: &Evidence) -> (Vec<Finding>, Wording) {
        let mut findings = Vec::new();
        for finding in self.findings.iter().filter_map(|rule| rule(evidence)) {
            let place = findings.partition_point(|other: &Finding| other.share >= finding.share);
            findings.insert(place, finding);
        }
        let wording = Wording {
            headline: headline::headline(evidence),
            leading: self.leading.iter().filter_map(|rule| rule(evidence)).collect(),
            remarks: self.remarks.iter().filter_map(|rule| rule(evidence)).collect(),
        };
        (findings, wording)
    }
}
