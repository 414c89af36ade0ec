//! Where a recorded job stood when it had taken no step for too long.

use serde::Deserialize;

use crate::evidence::Hung;
use crate::finding;
use crate::messages::Sentence;
use crate::text::shortened;
use crate::trace::read::without_paths;

const MOST_CHARACTERS: usize = 200;

#[derive(Deserialize)]
pub struct Hang {
    seconds: f64,
    standings: Vec<Standing>,
}

#[derive(Deserialize)]
struct Standing {
    /// `None` in a job of one rank.
    rank: Option<u32>,
    /// `None` for the loop.
    worker: Option<usize>,
    /// A worker that waits to be given a batch to load.
    #[serde(default)]
    is_idle: bool,
    place: Option<Place>,
}

#[derive(Deserialize)]
struct Place {
    file: String,
    line: u32,
    function: String,
    /// The library's function that this line has gone into.
    inside: Option<String>,
    /// Only the launcher tells it. It is in no file, since it can hold a secret.
    source: Option<String>,
}

impl Hang {
    pub fn time(&self) -> String {
        format!("{} s", (10.0 * self.seconds).round() / 10.0)
    }

    /// One for the loop and one for each worker, each with its line of source below it.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for standing in &self.standings {
            lines.push(format!("  {}", standing.sentence()));
            if let Some(source) = standing.place.as_ref().and_then(|place| place.source.as_ref()) {
                lines.push(format!("      {}", shortened(source, MOST_CHARACTERS)));
            }
        }
        lines
    }

    fn standings_of(&self, rank: Option<u64>) -> impl Iterator<Item = &Standing> {
        self.standings.iter().filter(move |it| it.rank.is_none_or(|it| Some(it.into()) == rank))
    }

    /// A loop that waits for a worker is held up at the worker's line.
    pub fn evidence(&self, rank: Option<u64>) -> Hung {
        let placed = Vec::from_iter(self.standings_of(rank).filter(|it| it.place.is_some()));
        let standing = placed.iter().find(|it| it.worker.is_some()).or(placed.first());
        let place = standing.and_then(|it| it.place.as_ref()).map(|place| finding::Place {
            file: without_paths(&place.file),
            line: place.line,
            function: without_paths(&place.function),
            source: None,
        });
        Hung { ms: 1e3 * self.seconds.max(0.0), place }
    }

    pub fn notice(&self, rank: Option<u64>) -> Sentence {
        let of_the_loop = self.standings_of(rank).find(|it| it.worker.is_none());
        let standing = of_the_loop.map(Standing::sentence).unwrap_or_default();
        sentence!(notice_hung, time = self.time(), standing)
    }
}

impl Standing {
    fn sentence(&self) -> Sentence {
        let who = match (self.worker, self.rank) {
            (None, None) => sentence!(hang_loop),
            (None, Some(rank)) => sentence!(hang_loop_of_rank, rank),
            (Some(worker), None) => sentence!(hang_worker, worker),
            (Some(worker), Some(rank)) => sentence!(hang_worker_of_rank, worker, rank),
        };
        let Some(Place { file, line, function, inside, .. }) = &self.place else {
            return if self.is_idle { sentence!(hang_idle, who) } else { sentence!(hang_no_answer, who) };
        };
        let text = |text: &str| shortened(text, MOST_CHARACTERS).replace(char::is_control, " ");
        let (line, function) = (format!("{}:{line}", text(file)), text(function));
        match inside {
            Some(inside) => sentence!(hang_stands_inside, who, line, function, inside = text(inside)),
            None => sentence!(hang_stands, who, line, function),
        }
    }
}
