//! What a colour means. Each meaning has one colour in light and one in dark, wherever it is drawn.

use crate::diagnosis::Stage;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theme {
    Light,
    Dark,
}

/// Busy is dark and solid, starved is light and hatched, idle is grey and loader wait is a line,
/// so the four differ without their hues.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ink {
    Paper,
    /// A tint behind what is chosen.
    Wash,
    Grid,
    Muted,
    Text,
    Idle,
    Starved,
    Busy,
    LoaderWait,
    /// The trainer is blocked by the device.
    DeviceWait,
    /// The trainer's own work.
    Trainer,
    /// The loop's simulated costs, and the device's idling through them.
    HostWork,
    Pause,
    Ready,
    Loading(Stage),
    /// The nth of several lines that stand for none of the above.
    Series(usize),
    /// Paper with this much of a series' colour in it.
    Tint {
        series: usize,
        percent: u8,
    },
}

const SERIES: [(u32, u32); 6] = [
    (0x12806a, 0x46c7ab),
    (0x6a54c8, 0xa99af5),
    (0xa2570f, 0xdba062),
    (0x3d4857, 0xc3cbd6),
    (0xc23b32, 0xf58a80),
    (0x6c7a12, 0xb9c95a),
];

impl Ink {
    pub fn rgb(self, theme: Theme) -> [u8; 3] {
        let (light, dark): (u32, u32) = match self {
            Self::Paper => (0xffffff, 0x191d24),
            Self::Wash => (0xe9edf3, 0x2a313c),
            Self::Grid => (0xe2e6ec, 0x2f3641),
            Self::Muted => (0x586373, 0x9ea9b8),
            Self::Text => (0x1a2230, 0xe8ebf0),
            Self::Idle => (0xc3c9d2, 0x566070),
            Self::Starved => (0xf5a83d, 0xf0ab4b),
            Self::Busy => (0x1f69b3, 0x3a86d4),
            Self::LoaderWait => (0xad1a68, 0xff8cc6),
            Self::DeviceWait => (0xc2daf2, 0x2b4766),
            Self::Trainer => (0x2c3542, 0xd5dae2),
            Self::HostWork => (0x7d8c1c, 0xb9c95a),
            Self::Pause => (0xd0452f, 0xf0705c),
            Self::Ready => (0xa9b4c4, 0x66738a),
            Self::Loading(Stage::Starting) => (0x8d7b68, 0x9c8b78),
            Self::Loading(Stage::Reading | Stage::SimulatedRead) => (0x72c7b4, 0x7ad4c0),
            Self::Loading(Stage::Decoding) => (0x12806a, 0x1d9179),
            Self::Loading(Stage::Augmenting | Stage::SimulatedWork | Stage::Transforming) => {
                (0x8571dc, 0x9d8cf0)
            }
            Self::Loading(Stage::Collating) => (0x6c7a12, 0xb9c95a),
            Self::Loading(Stage::Computing) => (0xb9aeee, 0x62569e),
            Self::Series(index) => SERIES[index % SERIES.len()],
            Self::Tint { series, percent } => {
                let (paper, ink) = (Self::Paper.rgb(theme), Self::Series(series).rgb(theme));
                let (of_ink, of_paper) = (u16::from(percent), u16::from(100 - percent));
                let mix = |index: usize| {
                    (of_ink * u16::from(ink[index]) + of_paper * u16::from(paper[index])) / 100
                };
                return std::array::from_fn(|index| mix(index) as u8);
            }
        };
        let [_, red, green, blue] = if theme == Theme::Dark { dark } else { light }.to_be_bytes();
        [red, green, blue]
    }

    /// Such as `#1f69b3`.
    pub fn hex(self, theme: Theme) -> String {
        let [red, green, blue] = self.rgb(theme);
        format!("#{red:02x}{green:02x}{blue:02x}")
    }

    /// Whether areas in this ink are crossed by thin diagonal lines of paper.
    pub fn hatched(self) -> bool {
        matches!(self, Self::Starved | Self::Loading(Stage::SimulatedRead | Stage::SimulatedWork))
    }
}
