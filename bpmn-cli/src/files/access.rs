//! Gives the file that replaces another the same owner, permissions and extended attributes.

pub(super) use platform::{copy, create_private, note_on_hard_links};

#[cfg(unix)]
mod platform {
    use std::fs::{File, Metadata, Permissions};
    use std::io;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
    use std::path::Path;

    use xattr::FileExt;

    /// Where Linux keeps a file's access control list.
    const ACCESS_LIST: &str = "system.posix_acl_access";

    /// Creates a file that only this user can open.
    pub(crate) fn create_private(path: &Path) -> io::Result<File> {
        File::options().write(true).create_new(true).mode(0o600).open(path)
    }

    /// Copies the access rights of `original` to `new`, and returns a note on each that this user may not give.
    pub(crate) fn copy(original: &Path, metadata: &Metadata, new: &File) -> io::Result<Vec<String>> {
        let (own, mut mode, mut losses) = (new.metadata()?, metadata.mode() & 0o7777, Vec::new());
        let keeps_group = own.gid() == metadata.gid() || fchown(new, None, Some(metadata.gid())).is_ok();
        if !keeps_group {
            losses.push(format!("its group was {}, and is now {}", metadata.gid(), own.gid()));
            // The new group gets no more than its members had as others.
            mode &= !0o070 | ((mode & 0o007) << 3);
        }
        // A list that is inherited from the folder could let in more people than the original does.
        _ = new.remove_xattr(ACCESS_LIST);
        for name in xattr::list(original).into_iter().flatten() {
            let value = xattr::get(original, &name).ok().flatten().filter(|_| keeps_group || name != ACCESS_LIST);
            let is_kept = value.is_some_and(|value| {
                new.set_xattr(&name, &value).is_ok() || new.get_xattr(&name).is_ok_and(|it| it == Some(value))
            });
            if !is_kept {
                losses.push(format!("its extended attribute {} could not be kept", name.display()));
            }
        }
        if own.uid() != metadata.uid() && fchown(new, Some(metadata.uid()), None).is_err() {
            losses.push(format!("its owner was user {}, and is now user {}", metadata.uid(), own.uid()));
        }
        new.set_permissions(Permissions::from_mode(mode))?;
        Ok(losses)
    }

    /// Writing into the file would keep its hard links, but could leave it half written.
    pub(crate) fn note_on_hard_links(replaced: &Metadata) -> Option<String> {
        (replaced.nlink() > 1).then(|| "it had hard links, and its other names keep the old content".to_owned())
    }
}

#[cfg(not(unix))]
mod platform {
    use std::fs::{File, Metadata};
    use std::io;
    use std::path::Path;

    pub(crate) fn create_private(path: &Path) -> io::Result<File> {
        File::create_new(path)
    }

    pub(crate) fn copy(_: &Path, metadata: &Metadata, new: &File) -> io::Result<Vec<String>> {
        new.set_permissions(metadata.permissions()).map(|()| Vec::new())
    }

    pub(crate) fn note_on_hard_links(_: &Metadata) -> Option<String> {
        None
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::MetadataExt;

    #[test]
    fn a_copy_starts_unreadable_to_others() {
        let folder = tempfile::TempDir::new().unwrap();
        let copy = super::create_private(&folder.path().join("copy")).unwrap();
        assert_eq!(copy.metadata().unwrap().mode() & 0o077, 0);
    }
}
