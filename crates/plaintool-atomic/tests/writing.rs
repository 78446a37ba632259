//! Nothing is lost, and nothing is left behind.

use std::fs;
use std::io::ErrorKind;

use plaintool_atomic::{Locked, Readers, Staged};

#[test]
fn changes_made_at_once_are_all_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/list.txt");
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                let file = Locked::open(&path).unwrap();
                let longer = format!("{}x", file.text());
                file.replace(&longer, Readers::Usual).unwrap();
            });
        }
    });
    assert_eq!(fs::read_to_string(path).unwrap(), "x".repeat(16));
}

#[test]
fn a_change_by_a_program_that_takes_no_lock_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    let file = Locked::open(&path).unwrap();
    fs::write(&path, "theirs").unwrap();
    assert!(file.replace("ours", Readers::Usual).is_err());
    assert_eq!(fs::read_to_string(path).unwrap(), "theirs");
}

#[test]
fn creating_spares_a_file_that_came_meanwhile() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    let staged = Staged::new(&path, b"ours", Readers::Usual).unwrap();
    fs::write(&path, "theirs").unwrap();
    let error = staged.create().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::AlreadyExists);
    assert_eq!(fs::read_to_string(path).unwrap(), "theirs");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_a_private_file_stays_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("link");
    symlink("real", &link).unwrap();
    let staged = Staged::new(&link, b"first", Readers::Owner).unwrap();
    staged.replace().unwrap();
    plaintool_atomic::write(&link, b"second").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read(folder.path().join("real")).unwrap(), b"second");
    assert_eq!(link.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
