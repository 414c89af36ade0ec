//! Recipes: named sets of defaults for the other settings.

use super::choices::{Augments, Cache, Optimizer, Recipe, Schedule};
use super::table::Config;

impl Recipe {
    pub fn defaults(self) -> Config {
        match self {
            Self::None => Config::default(),
            // airbench94, from Keller Jordan, "94% on CIFAR-10 in 3.29 Seconds on a Single GPU", 2024.
            // docs/speedrun.md derives `lr` and `weight_decay` from the paper's.
            Self::Speedrun => Config {
                recipe: self,
                model: "airbench".into(),
                dirac_init: true,
                augment: Augments::try_from("translate,alternate-flip".to_owned())
                    .expect("both are augments"),
                cache: Cache::Gpu,
                batch_size: 1024,
                drop_last: true,
                epochs: 10,
                optimizer: Optimizer::Sgd,
                lr: 1.5,
                momentum: 0.85,
                nesterov: true,
                weight_decay: 0.00133,
                bias_lr_scale: 64.0,
                schedule: Schedule::Triangle,
                label_smoothing: 0.2,
                lookahead: true,
                tta: true,
                ..Config::default()
            },
        }
    }
}

impl Config {
    /// What each setting is when nobody chooses it, under this config's recipe.
    pub(crate) fn defaults(&self) -> Self {
        self.recipe.defaults()
    }

    /// After a change of recipe, the settings that were at the old one's defaults take the new one's.
    pub(super) fn follow_recipe(&mut self, before: Recipe) {
        if self.recipe != before {
            let old = before.defaults();
            *self = self.taking(&self.defaults(), |setting| setting.text(self) == setting.text(&old));
        }
    }

    /// A recipe keeps its data on the device, and the CPU's device memory is the host's.
    pub(crate) fn for_cpu(mut self) -> Self {
        if self.cache == Cache::Gpu && self.defaults().cache == Cache::Gpu {
            self.cache = Cache::Memory;
        }
        self
    }
}
