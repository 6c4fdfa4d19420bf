//! How SQLite answers the queries that a piece of work makes.

use std::cell::RefCell;

use rusqlite::trace::{TraceEvent, TraceEventCodes};

use crate::{Result, Store};

thread_local! {
    /// `None` while nobody asks.
    static STATEMENTS: RefCell<Option<Vec<String>>> = RefCell::default();
}

pub(crate) fn traced(mut connection: rusqlite::Connection) -> Result<rusqlite::Connection> {
    let note = |event: TraceEvent| {
        STATEMENTS.with_borrow_mut(|statements| {
            if let Some(statements) = statements
                && let TraceEvent::Stmt(statement, _) = event
            {
                statements.extend(statement.expanded_sql());
            }
        });
    };
    connection.trace_v2(TraceEventCodes::SQLITE_TRACE_STMT, Some(note))?;
    Ok(connection)
}

#[derive(Debug)]
pub struct Plan {
    pub sql: String,
    /// As `EXPLAIN QUERY PLAN` words them.
    pub steps: Vec<String>,
}

impl Store {
    /// Runs `work`, which uses this store, and gives the plan of each query that it made.
    pub fn plans_of(&self, work: impl FnOnce()) -> Result<Vec<Plan>> {
        STATEMENTS.set(Some(Vec::new()));
        work();
        let mut plans = Vec::new();
        for sql in STATEMENTS.take().unwrap_or_default() {
            // The index reports its own inner statements as comments.
            if sql.starts_with("--") {
                continue;
            }
            let mut statement = self
                .connection
                .prepare(&format!("EXPLAIN QUERY PLAN {sql}"))?;
            let steps = statement
                .query_map([], |row| row.get("detail"))?
                .collect::<rusqlite::Result<_>>()?;
            plans.push(Plan { sql, steps });
        }
        Ok(plans)
    }
}
