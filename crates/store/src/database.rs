//! The SQLite file: making it, refusing one that is not ours, and sharing it between processes.

use std::fs::{self, DirBuilder, File};
use std::io::{ErrorKind, Read};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::RwLock;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"trim");
const VERSION: i32 = 1;
const PATIENCE: Duration = Duration::from_secs(120);
const DAMAGED: &str = "it is damaged, and was left as it is; restore it or move it aside";

pub const SCHEMA: &str = "
    CREATE TABLE study (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        program TEXT NOT NULL, machine TEXT NOT NULL, plugin TEXT NOT NULL, build TEXT NOT NULL, setup TEXT NOT NULL,
        about TEXT NOT NULL,
        added INTEGER NOT NULL,
        UNIQUE (program, machine, plugin, build, setup)
    ) STRICT;
    CREATE TABLE trial (
        id INTEGER PRIMARY KEY,
        study INTEGER NOT NULL REFERENCES study ON DELETE CASCADE,
        config TEXT NOT NULL, role TEXT NOT NULL, input TEXT NOT NULL, outcome TEXT NOT NULL, cost REAL, note TEXT,
        seconds REAL NOT NULL, at INTEGER NOT NULL, details TEXT NOT NULL
    ) STRICT;
    CREATE INDEX trial_by_study ON trial (study);";

/// Closing any descriptor of a file drops every lock that the process has on it. So transactions share this, and
/// whoever opens the file without SQLite has it alone.
static FILE_LOCKS: RwLock<()> = RwLock::new(());

/// An open history file.
#[derive(Debug)]
pub struct Database {
    connection: Connection,
    path: PathBuf,
}

impl Database {
    /// Makes the file if there is none, and checks all of it, since writing to a damaged one would spread the damage.
    pub fn open(path: &Path) -> Result<Database> {
        create(path).with_context(|| format!("cannot create the history {}", path.display()))?;
        let database = Database::connect(path)?;
        if database.read(is_blank)? {
            database.write(|connection| {
                // Another process may have been quicker.
                if is_blank(connection)? {
                    connection.execute_batch(SCHEMA)?;
                    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
                    connection.pragma_update(None, "user_version", VERSION)?;
                }
                Ok(())
            })?;
        }
        database.check()?;
        Ok(database)
    }

    /// Opens a file that must be there. `None` if nothing was ever written to it.
    pub fn existing(path: &Path) -> Result<Option<Database>> {
        let database = Database::connect(path)?;
        Ok((!database.read(is_blank)?).then_some(database))
    }

    fn connect(path: &Path) -> Result<Database> {
        let connect = || {
            check_header(path)?;
            // SQLite would take a name that starts with `file:` for a URI. It falls back to reading by itself.
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let connection = Connection::open_with_flags(std::path::absolute(path)?, flags)?;
            connection.busy_timeout(PATIENCE)?;
            let _shared = FILE_LOCKS.read();
            // The journal stays the default one, as a write-ahead log needs memory that hosts cannot share.
            connection
                .execute_batch("PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF")?;
            Ok(Database { connection, path: path.into() })
        };
        connect().map_err(|error| explain(error, path))
    }

    /// Reads every page, and fails if one is damaged.
    pub fn check(&self) -> Result<()> {
        self.read(|connection| {
            let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
            ensure!(verdict == "ok", "{DAMAGED} ({})", verdict.lines().last().unwrap_or_default());
            Ok(())
        })
    }

    /// Reads one state of the file. Writers wait meanwhile, so `work` must not wait for anything.
    pub fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Deferred, work)
    }

    /// Does all of `work` or none of it. It is on the disk on return.
    pub fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        // A reader that turns into a writer is refused at once where another writes, but this one waits.
        self.transact(TransactionBehavior::Immediate, work)
    }

    /// Gives the room of what was removed back to the file system.
    pub fn shrink(&self) -> Result<()> {
        let _shared = FILE_LOCKS.read();
        self.connection.execute_batch("VACUUM").map_err(|error| explain(error.into(), &self.path))
    }

    fn transact<T>(&self, behavior: TransactionBehavior, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let _shared = FILE_LOCKS.read();
        let attempt = || {
            let transaction = Transaction::new_unchecked(&self.connection, behavior)?;
            let result = work(&transaction)?;
            transaction.commit()?;
            Ok(result)
        };
        attempt().map_err(|error| explain(error, &self.path))
    }
}

/// SQLite would make a file that all can read. Its journal takes this one's mode.
fn create(path: &Path) -> std::io::Result<()> {
    if let Some(directory) = path.parent() {
        DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
    }
    let _alone = FILE_LOCKS.write();
    match File::options().write(true).create_new(true).mode(0o600).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// Comes before SQLite sees the file, because merely opening another program's database can replay its log into it.
fn check_header(path: &Path) -> Result<()> {
    ensure!(fs::metadata(path)?.is_file(), "it is not a regular file");
    let _alone = FILE_LOCKS.write();
    let mut header = Vec::new();
    File::open(path)?.take(100).read_to_end(&mut header)?;
    if header.is_empty() {
        return Ok(());
    }
    ensure!(header.starts_with(b"SQLite format 3\0"), "it is damaged or not an SQLite file, and was left as it is");
    ensure!(header.len() == 100, DAMAGED);
    let field = |at: usize| i32::from_be_bytes(std::array::from_fn(|byte| header[at + byte]));
    check_identity(field(68), field(60))
}

fn check_identity(application: i32, version: i32) -> Result<()> {
    ensure!(application == APPLICATION_ID, "it is another program's database, and was left as it is");
    match version {
        VERSION => Ok(()),
        ..VERSION => bail!(DAMAGED),
        _ => bail!("a newer trimtab wrote it (schema version {version}; this one knows {VERSION}); upgrade trimtab"),
    }
}

fn is_blank(connection: &Connection) -> Result<bool> {
    let number = |sql| connection.query_row(sql, [], |row| row.get::<_, i32>(0));
    if number("PRAGMA schema_version")? == 0 {
        return Ok(true);
    }
    check_identity(number("PRAGMA application_id")?, number("PRAGMA user_version")?)?;
    Ok(false)
}

fn explain(error: anyhow::Error, path: &Path) -> anyhow::Error {
    let error = match error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code) {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => anyhow::anyhow!(DAMAGED),
        Some(ErrorCode::DatabaseBusy) => anyhow::anyhow!("another process has kept it locked for {PATIENCE:?}"),
        // SQLite's errors give their code as a cause, which says the same again.
        Some(_) => anyhow::anyhow!("{error}"),
        None => error,
    };
    error.context(format!("cannot use the history {}", path.display()))
}
