//! Which of a study's rows lie behind a statistic.

/// The part that an estimate's subject plays in its rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    /// The judge where the statistic is of judges or the table judges nobody, and otherwise the one judged.
    #[default]
    Usual,
    Judging,
    Judged,
    Either,
    /// The subject is a lab or a tag, whose models are judged.
    Group,
    /// The subject is the name under which a text was shown.
    Shown,
    /// The subject and the detail both judge, as when their verdicts are compared.
    Pair,
    /// The subject is no model, as with a term of a regression.
    Absent,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Behind {
    pub role: Role,
    /// Only the rows in which a model judges itself, or only the others.
    pub is_own: Option<bool>,
    /// A column, and the value that it must have.
    pub only: Option<[&'static str; 2]>,
    /// Of the statistic's tables, only the first has its rows.
    pub is_first_table: bool,
}

impl Behind {
    pub const USUAL: Self = Self::new(Role::Usual, None);
    pub const PEERS: Self = Self::new(Role::Judged, Some(false));
    pub const OWN: Self = Self::new(Role::Judging, Some(true));
    pub const GIVEN: Self = Self::new(Role::Judging, Some(false));
    pub const STRANGERS: Self = Self::GIVEN.having("recognized", "false");
    pub const COSTUMES: Self = Self::GIVEN.in_first_table();

    const fn new(role: Role, is_own: Option<bool>) -> Self {
        Self {
            role,
            is_own,
            only: None,
            is_first_table: false,
        }
    }

    pub const fn role(role: Role) -> Self {
        Self::new(role, None)
    }

    pub const fn having(self, column: &'static str, value: &'static str) -> Self {
        Self {
            only: Some([column, value]),
            ..self
        }
    }

    pub const fn in_first_table(self) -> Self {
        Self {
            is_first_table: true,
            ..self
        }
    }
}
