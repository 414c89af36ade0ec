//! Where a data set comes from.

use serde::{Deserialize, Serialize};

use super::{CIFAR10_CLASSES, Entry};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    Sample,
    /// A path, or on the page a URL.
    Location(String),
    /// Picked or dropped on the page.
    Files(Vec<Entry>),
    /// The full CIFAR-10, downloaded unless it is cached.
    Cifar10,
}

impl Source {
    /// The value of the `data` setting that stands for [`Self::Cifar10`].
    pub const CIFAR10_SETTING: &str = "download:cifar10";

    pub fn from_setting(data: Option<&str>) -> Self {
        match data {
            None => Self::Sample,
            Some(Self::CIFAR10_SETTING) => Self::Cifar10,
            Some(location) => Self::Location(location.into()),
        }
    }

    /// The `data` setting that stands for it. Picked files have none.
    pub fn setting(&self) -> Option<String> {
        match self {
            Self::Location(location) => Some(location.clone()),
            Self::Cifar10 => Some(Self::CIFAR10_SETTING.into()),
            Self::Sample | Self::Files(_) => None,
        }
    }

    /// How many classes it has, if that is known before it is opened.
    pub fn known_classes(&self) -> Option<usize> {
        matches!(self, Self::Sample | Self::Cifar10).then_some(CIFAR10_CLASSES.len())
    }

    /// What opening it on the page may fetch from.
    pub fn address(&self) -> Option<&str> {
        match self {
            Self::Location(url) => Some(url),
            Self::Cifar10 => Some(super::download::HUGGING_FACE),
            Self::Sample | Self::Files(_) => None,
        }
    }
}
