//! What if. Every figure that is promised anywhere comes from one [`Predictor`].

use serde::{Deserialize, Serialize};

use super::costs::{Costs, SampleLoad};
use super::facts::{Knobs, LoaderFacts};
use super::totals::ratio;
use crate::scheduler::Interludes;

/// The share of the best throughput that the advised workers must reach.
const CLOSE_ENOUGH: f64 = 0.95;
/// Loading that only computes gains from more workers than cores just by evening out an epoch's tail, and only if the
/// system shares the cores as evenly as the model does. That is not worth advising for less than this.
const CLOSE_ENOUGH_ON_ALL_CORES: f64 = 0.92;
/// Loading that waits for less than this share of its time only computes.
const ONLY_COMPUTES: f64 = 0.1;
/// Many workers are simulated only if their limit, times the first factor, reaches the best so far. They are listed
/// only if they beat that by the second.
const WORTH_A_TRY: f64 = 0.98;
const WORTH_A_ROW: f64 = 1.01;
const ALWAYS_LISTED: [usize; 9] = [0, 1, 2, 3, 4, 6, 8, 12, 16];
const LISTED_IF_FASTER: [usize; 4] = [24, 32, 48, MOST_WORKERS];
pub const MOST_WORKERS: usize = 64;

/// Throughputs in images a second, of all trainers together.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    /// In the order of workers. The recorded number has the measured figure.
    pub what_if: Vec<Prediction>,
    /// The fewest workers that come close to the best of them.
    pub enough: Prediction,
    /// The device with no loader, and these workers with no device. `None` if there is nothing to load.
    pub device_ceiling: f64,
    pub loader_ceiling: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    pub num_workers: usize,
    pub images_per_s: f64,
}

/// The model, pinned to the run that it came from.
pub struct Predictor {
    pub(super) costs: Costs,
    pub measured: f64,
    /// What was measured, over what the model and what the physical limit give for the same settings.
    model_scale: f64,
    limit_scale: f64,
    /// Other settings that have been measured too, and the speed that none can pass.
    pins: Vec<Pin>,
    ceiling: f64,
}

struct Pin {
    knobs: Knobs,
    images_per_s: f64,
    /// That over what the model gives.
    correction: f64,
}

impl Predictor {
    pub fn new(costs: Costs, measured: f64) -> Self {
        let model_scale = ratio(measured, costs.images_per_s(&costs.loader));
        // Costs are of recent steps, and the run as a whole may have been a little quicker.
        let limit_scale =
            ratio(measured, costs.speed(&costs.loader, costs.least_epoch_ms(&costs.loader))).max(1.0);
        Self { costs, measured, model_scale, limit_scale, pins: Vec::new(), ceiling: f64::INFINITY }
    }

    /// From now on these settings have these speeds, and the model only fills in between them.
    pub fn pin(&mut self, measured: impl Iterator<Item = (Knobs, f64)>, ceiling: Option<f64>) {
        for (knobs, images_per_s) in measured {
            let correction = ratio(images_per_s, self.modelled(&self.loader().with_knobs(knobs)));
            self.pins.push(Pin { knobs, images_per_s, correction });
        }
        self.ceiling = ceiling.unwrap_or(f64::INFINITY);
    }

    pub fn images_per_s(&self, loader: &LoaderFacts) -> f64 {
        let knobs = loader.knobs().effective();
        let distance = |pin: &&Pin| {
            let (theirs, ours) = (pin.knobs.num_workers, knobs.num_workers);
            ((theirs == 0) != (ours == 0), theirs.abs_diff(ours), pin.knobs != knobs)
        };
        match self.pins.iter().min_by_key(distance) {
            Some(pin) if pin.knobs == knobs && loader.cache == self.loader().cache => pin.images_per_s,
            Some(pin) => (pin.correction * self.modelled(loader)).min(self.ceiling),
            None => self.modelled(loader),
        }
    }

    fn modelled(&self, loader: &LoaderFacts) -> f64 {
        let most_workers = loader.processes.and_then(|it| it.most_workers).unwrap_or(usize::MAX);
        let loader = &loader.with_workers(loader.policy.workers.min(most_workers));
        let both_inline = [loader, &self.costs.loader].iter().all(|it| it.policy.workers == 0);
        if *loader == self.costs.loader
            || both_inline && loader.with_knobs(self.loader().knobs()) == self.loader()
        {
            self.measured
        } else {
            self.with_costs(&self.costs, loader)
        }
    }

    /// If the costs were these instead.
    pub(super) fn with_costs(&self, costs: &Costs, loader: &LoaderFacts) -> f64 {
        (self.model_scale * costs.images_per_s(loader)).min(self.limit(costs, loader))
    }

    /// How many cores this loader would keep busy at this speed, with the trainer and the device.
    pub fn cores_used(&self, loader: &LoaderFacts, images_per_s: f64) -> f64 {
        let cores = ratio(self.costs.core_ms(loader), loader.samples_in_epoch() as f64) * images_per_s / 1e3;
        cores.min(self.costs.cores * self.costs.trainers as f64)
    }

    fn limit(&self, costs: &Costs, loader: &LoaderFacts) -> f64 {
        self.limit_scale * costs.speed(loader, costs.least_epoch_ms(loader))
    }

    /// The recorded one.
    pub fn loader(&self) -> LoaderFacts {
        self.costs.loader
    }

    /// The fewest workers that come close to the best, and those other changes that then make a difference.
    /// The order of the batches is left alone, as that would change what the job computes.
    pub fn advised(&self) -> Knobs {
        let with_enough = |loader: LoaderFacts| {
            let enough = self.predictions(&loader).enough;
            (loader.with_workers(enough.num_workers), enough.images_per_s)
        };
        let changes: [fn(Knobs) -> Knobs; 2] = [
            |knobs| Knobs { persistent_workers: true, ..knobs },
            |knobs| Knobs { prefetch_factor: knobs.prefetch_factor.max(8), ..knobs },
        ];
        let best = changes.iter().fold(with_enough(self.loader()), |best, change| {
            let changed = with_enough(best.0.with_knobs(change(best.0.knobs())));
            if CLOSE_ENOUGH * changed.1 > best.1 { changed } else { best }
        });
        best.0.knobs()
    }

    /// For each number of workers, with the other settings of `loader`.
    pub fn predictions(&self, loader: &LoaderFacts) -> Predictions {
        let costs = &self.costs;
        let predict = |num_workers| Prediction {
            num_workers,
            images_per_s: self.images_per_s(&loader.with_workers(num_workers)),
        };
        let fastest = |table: &[Prediction]| table.iter().map(|row| row.images_per_s).fold(0.0, f64::max);
        let insert = |table: &mut Vec<Prediction>, row: Prediction| {
            if let Err(index) = table.binary_search_by_key(&row.num_workers, |it| it.num_workers) {
                table.insert(index, row);
            }
        };
        let no_device = Costs {
            device_ms: 0.0,
            last_device_ms: 0.0,
            launch_ms: 0.0,
            host_ms: 0.0,
            fetch_ms: 0.0,
            fetch_wait_ms: 0.0,
            interludes: Interludes::default(),
            ..costs.clone()
        };
        let no_loader = Costs { interludes: Interludes::default(), ..costs.with_load(SampleLoad::default()) };

        let mut what_if = Vec::from(ALWAYS_LISTED.map(predict));
        let present = loader.policy.workers;
        for workers in
            [present, (2 * present).min(MOST_WORKERS)].into_iter().filter(|it| !ALWAYS_LISTED.contains(it))
        {
            insert(&mut what_if, predict(workers));
        }
        for workers in LISTED_IF_FASTER {
            let half_would_do =
                self.limit(&no_device, &loader.with_workers(workers / 2)) > 2.0 * fastest(&what_if);
            if half_would_do
                || WORTH_A_TRY * self.limit(costs, &loader.with_workers(workers)) < fastest(&what_if)
            {
                continue;
            }
            let row = predict(workers);
            if row.images_per_s > WORTH_A_ROW * fastest(&what_if) {
                insert(&mut what_if, row);
            }
        }
        let target = CLOSE_ENOUGH * fastest(&what_if);
        let listed = |workers| what_if.iter().copied().find(|row| row.num_workers == workers);
        let could_do = |&workers: &usize| self.limit(costs, &loader.with_workers(workers)) >= target;
        let mut candidates = (0..=MOST_WORKERS)
            .filter_map(|workers| listed(workers).or_else(|| could_do(&workers).then(|| predict(workers))));
        let load = SampleLoad::mean(&costs.loads.usual);
        let fills_cores =
            |row: &Prediction| load.wait < ONLY_COMPUTES * load.ms() && row.num_workers as f64 >= costs.cores;
        let least = |row: &Prediction| {
            if fills_cores(row) { target * CLOSE_ENOUGH_ON_ALL_CORES / CLOSE_ENOUGH } else { target }
        };
        let enough = candidates.find(|row| row.images_per_s >= least(row)).unwrap_or(what_if[0]);
        insert(&mut what_if, enough);

        let ceiling = |costs: &Costs, loader| self.limit_scale * costs.images_per_s(loader);
        let has_load = costs.loads.usual.iter().any(|load| load.ms() > 0.0);
        Predictions {
            device_ceiling: ceiling(&no_loader, &loader.with_workers(0)).max(fastest(&what_if)),
            loader_ceiling: has_load.then(|| ceiling(&no_device, loader).max(self.measured)),
            what_if,
            enough,
        }
    }
}
