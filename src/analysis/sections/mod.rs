pub mod archetypes;
pub mod costume;
pub mod dialogues;
pub mod duels;
pub mod effects;
pub mod leaderboard;
pub mod lineup;
pub mod nominations;
pub mod profiles;
pub mod quiz;
pub mod recognition;
pub mod reviews;
pub mod signatures;

use super::*;
