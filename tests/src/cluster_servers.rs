//! The processes behind [`crate::cluster::Cluster`].

use std::fs::{self, File};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::cluster::wait_until;
use crate::{Run, repository};

/// Another program can take a port between its being found free and being bound.
const ATTEMPTS: usize = 5;

/// One of the programs that `make tools` installs.
pub fn tool(name: &str) -> Command {
    let program = repository().join(".tools/conda/bin").join(name);
    assert!(program.exists(), "{} is missing; run `make tools` first", program.display());
    let mut command = Command::new(program);
    command.stdin(Stdio::null());
    command
}

/// A loopback port that was free a moment ago.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").and_then(|listener| listener.local_addr()).unwrap().port()
}

struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    fn start(command: &mut Command, log: PathBuf) -> Self {
        let file = File::create(&log).unwrap();
        Self { child: command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap(), log }
    }

    /// The error is the end of its log.
    fn ensure_running(&mut self) -> Result<(), String> {
        let Some(status) = self.child.try_wait().unwrap() else { return Ok(()) };
        let log = fs::read_to_string(&self.log).unwrap_or_default();
        let lines: Vec<_> = log.lines().collect();
        Err(format!(
            "{}: {status}\n{}",
            self.log.display(),
            lines[lines.len().saturating_sub(10)..].join("\n")
        ))
    }

    fn wait_until(&mut self, what: &str, mut holds: impl FnMut() -> bool) -> Result<(), String> {
        wait_until(what, || self.ensure_running().is_err() || holds());
        self.ensure_running()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub(crate) struct Servers {
    api_server: Option<Process>,
    etcd: Process,
    etcd_port: u16,
    port: u16,
    folder: PathBuf,
    admin_token: String,
}

impl Servers {
    /// `folder` holds `tokens.csv`.
    pub fn start(folder: &Path, admin_token: &str) -> Self {
        let key = rcgen::KeyPair::generate().unwrap();
        fs::write(folder.join("accounts.key"), key.serialize_pem()).unwrap();
        fs::write(folder.join("accounts.pub"), key.public_key_pem()).unwrap();
        persist(|| {
            let etcd_port = free_port();
            let etcd = start_etcd(folder, etcd_port)?;
            let (folder, admin_token) = (folder.into(), admin_token.into());
            let mut servers =
                Self { api_server: None, etcd, etcd_port, port: free_port(), folder, admin_token };
            servers.start_api_server().map(|()| servers)
        })
    }

    pub fn url(&self) -> String {
        format!("https://127.0.0.1:{}", self.port)
    }

    pub fn certificate_authority(&self) -> PathBuf {
        self.folder.join("certificates/apiserver.crt")
    }

    pub fn stop_api_server(&mut self) {
        self.api_server = None;
    }

    pub fn restart_api_server(&mut self) {
        self.stop_api_server();
        persist(|| self.start_api_server());
    }

    fn start_api_server(&mut self) -> Result<(), String> {
        let mut command = tool("kube-apiserver");
        command.current_dir(&self.folder).args([
            &format!("--etcd-servers=http://127.0.0.1:{}", self.etcd_port),
            &format!("--secure-port={}", self.port),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.96.0.0/24",
            "--cert-dir=certificates",
            "--authorization-mode=RBAC",
            "--token-auth-file=tokens.csv",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-account-key-file=accounts.pub",
            "--service-account-signing-key-file=accounts.key",
            // No controller makes the default account that this plug-in would demand for a Pod.
            "--disable-admission-plugins=ServiceAccount",
            "--etcd-healthcheck-timeout=30s",
            "--etcd-readycheck-timeout=30s",
        ]);
        let mut server = Process::start(&mut command, self.folder.join("kube-apiserver.log"));
        server.wait_until("the API server is ready", || {
            self.etcd.ensure_running().is_err() || self.is_ready()
        })?;
        self.api_server = Some(server);
        self.etcd.ensure_running()
    }

    fn is_ready(&self) -> bool {
        let ask = || {
            let mut kubectl = tool("kubectl");
            kubectl.args(["--kubeconfig=/dev/null", "--server", &self.url(), "--token", &self.admin_token]);
            kubectl.arg("--certificate-authority").arg(self.certificate_authority());
            Run::of(kubectl.args(["--request-timeout=30s", "get", "--raw", "/readyz"])).code == 0
        };
        is_listening(self.port) && ask()
    }
}

fn start_etcd(folder: &Path, port: u16) -> Result<Process, String> {
    let (clients, peers) = (format!("http://127.0.0.1:{port}"), format!("http://127.0.0.1:{}", free_port()));
    let mut command = tool("etcd");
    command.arg("--data-dir").arg(folder.join(format!("etcd-{port}")));
    command.args(["--listen-client-urls", &clients, "--advertise-client-urls", &clients]);
    command.args(["--listen-peer-urls", &peers, "--initial-advertise-peer-urls", &peers]);
    command.args(["--initial-cluster", &format!("default={peers}"), "--unsafe-no-fsync"]);
    let log = folder.join("etcd.log");
    let mut etcd = Process::start(&mut command, log.clone());
    // An open port alone could be someone else's.
    etcd.wait_until("etcd is ready", || {
        fs::read_to_string(&log).is_ok_and(|log| log.contains("ready to serve client requests"))
    })?;
    Ok(etcd)
}

fn is_listening(port: u16) -> bool {
    TcpStream::connect(("127.0.0.1", port)).is_ok()
}

fn persist<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let mut failures = Vec::new();
    while failures.len() < ATTEMPTS {
        match attempt() {
            Ok(started) => return started,
            Err(failure) => failures.push(failure),
        }
    }
    panic!("the servers do not start:\n{}", failures.join("\n\n"));
}
