//! What differs between Unix and Windows.

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

#[cfg(unix)]
mod unix {
    use std::fs::DirBuilder;
    use std::io;
    use std::os::unix::fs::DirBuilderExt;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::atomic::{AtomicBool, AtomicUsize};
    use std::sync::{Arc, LazyLock, Mutex, PoisonError};
    use std::time::{Duration, Instant};

    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::process::{Pid, Signal, kill_process_group};
    use signal_hook::consts::{SIGINT, SIGTERM};

    /// A child in its own group misses the terminal's Ctrl-C, so while one runs we catch that and
    /// pass it on.
    struct Signals {
        children: Mutex<usize>,
        is_idle: Arc<AtomicBool>,
        caught: Arc<AtomicUsize>,
    }

    static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
        let signals = Signals {
            children: Mutex::new(0),
            is_idle: Arc::new(true.into()),
            caught: Arc::default(),
        };
        for signal in [SIGINT, SIGTERM] {
            // Without the handlers a child only outlives an interrupt, which is no reason not to
            // run it.
            let _ =
                signal_hook::flag::register_conditional_default(signal, signals.is_idle.clone())
                    .and_then(|_| {
                        signal_hook::flag::register_usize(
                            signal,
                            signals.caught.clone(),
                            signal as usize,
                        )
                    });
        }
        signals
    });

    pub struct Group {
        pub child: Child,
    }

    impl Group {
        pub fn spawn(command: &mut Command) -> io::Result<Self> {
            let mut children = SIGNALS
                .children
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            let child = command.process_group(0).spawn()?;
            *children += 1;
            SIGNALS.is_idle.store(false, SeqCst);
            Ok(Self { child })
        }

        pub fn is_interrupted(&self) -> bool {
            SIGNALS.caught.load(SeqCst) != 0
        }

        pub fn kill(&mut self) {
            // This fails only if the group has already gone.
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            let mut children = SIGNALS
                .children
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            *children -= 1;
            SIGNALS.is_idle.store(*children == 0, SeqCst);
            if *children == 0 && self.is_interrupted() {
                let _ = signal_hook::low_level::emulate_default_handler(
                    SIGNALS.caught.load(SeqCst) as i32,
                );
            }
        }
    }

    /// A command that has the user's shell run `line`.
    pub fn shell(line: &str) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", line]);
        command
    }

    /// Starts `command` so that it outlives this process and its terminal.
    pub fn detach(command: &mut Command) -> io::Result<Child> {
        command
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
    }

    /// Lowers the priority of this process, where it may.
    pub fn yield_to_others() {
        let _ = rustix::process::nice(10);
    }

    /// Standard input, which ends if it has not done so after `limit`.
    pub fn stdin_within(limit: Duration) -> impl io::Read {
        struct Patient(Instant);
        impl io::Read for Patient {
            fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
                let stdin = io::stdin();
                let left = self.0.saturating_duration_since(Instant::now());
                match poll(
                    &mut [PollFd::new(&stdin, PollFlags::IN)],
                    Some(&left.try_into().unwrap_or_default()),
                )? {
                    0 => Ok(0),
                    _ => Ok(rustix::io::read(&stdin, buffer)?),
                }
            }
        }
        Patient(Instant::now() + limit)
    }

    /// Makes `original` reachable as `link`.
    pub fn link(original: &std::path::Path, link: &std::path::Path) -> io::Result<()> {
        std::os::unix::fs::symlink(original, link)
    }

    pub fn let_owner_in(dir: &std::path::Path) -> io::Result<()> {
        std::fs::set_permissions(dir, std::os::unix::fs::PermissionsExt::from_mode(0o700))
    }

    /// A short path to `name` in the open directory `dir`, since a socket's may have only about 100
    /// bytes.
    pub fn short_path(dir: &std::fs::File, name: &str) -> std::path::PathBuf {
        format!(
            "/proc/self/fd/{}/{name}",
            std::os::fd::AsRawFd::as_raw_fd(dir)
        )
        .into()
    }

    pub fn private_dir_builder() -> DirBuilder {
        let mut builder = DirBuilder::new();
        builder.mode(0o700);
        builder
    }
}

#[cfg(windows)]
mod windows {
    use std::fs::DirBuilder;
    use std::io;
    use std::os::windows::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;

    /// The console sends Ctrl-C to the child itself, so there is nothing to pass on.
    pub struct Group {
        pub child: Child,
    }

    impl Group {
        pub fn spawn(command: &mut Command) -> io::Result<Self> {
            Ok(Self {
                child: command.spawn()?,
            })
        }

        pub fn is_interrupted(&self) -> bool {
            false
        }

        pub fn kill(&mut self) {
            // Each fails only if the process has already gone.
            let _ = Command::new("taskkill")
                .args(["/F", "/T", "/PID", &self.child.id().to_string()])
                .output();
            let _ = self.child.kill();
        }
    }

    /// A command that has the user's shell run `line`.
    pub fn shell(line: &str) -> Command {
        let mut command = Command::new(std::env::var_os("COMSPEC").unwrap_or_else(|| "cmd".into()));
        command.raw_arg(format!("/S /C \"{line}\""));
        command
    }

    /// Starts `command` so that it outlives this process and its terminal.
    pub fn detach(command: &mut Command) -> io::Result<Child> {
        command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
    }

    pub fn yield_to_others() {}

    /// Standard input, which ends if it has not done so after `limit`.
    pub fn stdin_within(limit: std::time::Duration) -> impl io::Read {
        struct Patient(std::time::Instant, std::sync::mpsc::Receiver<u8>);
        impl io::Read for Patient {
            fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
                let first = self
                    .1
                    .recv_timeout(self.0.saturating_duration_since(std::time::Instant::now()));
                Ok(buffer
                    .iter_mut()
                    .zip(first.into_iter().chain(self.1.try_iter()))
                    .map(|(slot, byte)| *slot = byte)
                    .count())
            }
        }
        let (sender, receiver) = std::sync::mpsc::sync_channel(1 << 16);
        std::thread::spawn(move || {
            io::Read::bytes(io::stdin().lock())
                .map_while(Result::ok)
                .try_for_each(|byte| sender.send(byte))
        });
        Patient(std::time::Instant::now() + limit, receiver)
    }

    /// Makes `original` reachable as `link`. A file is copied, since a symlink needs a privilege.
    pub fn link(original: &std::path::Path, link: &std::path::Path) -> io::Result<()> {
        if original.is_dir() {
            std::os::windows::fs::symlink_dir(original, link)
        } else {
            std::fs::copy(original, link).map(drop)
        }
    }

    /// Deleting a folder takes no notice of its read-only attribute.
    pub fn let_owner_in(_: &std::path::Path) -> io::Result<()> {
        Ok(())
    }

    /// Only the sandbox asks for this, and Windows has none.
    pub fn short_path(_: &std::fs::File, name: &str) -> std::path::PathBuf {
        name.into()
    }

    /// The user's profile is private already.
    pub fn private_dir_builder() -> DirBuilder {
        DirBuilder::new()
    }
}
