//! What the name of a file says about credentials in it.

use std::sync::LazyLock;

use regex::Regex;

use crate::shapes::pattern;

/// Whether keys or credentials are usually saved under this name, or it is a copy of such a file.
pub fn is_secret_file_name(name: &str) -> bool {
    static NAMES: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?xs)^(?:
              .*\.(?:pem|key|p8|pk8|p12|pfx|pkcs12|ppk|jks|jceks|keystore|keytab|kdbx?|gpg|1pux|1pif|psafe3
                    |keychain(?:-db)?|ovpn|publishsettings|env|tfstate|tfvars(?:\.json)?|kubeconfig)
                  (?:\.(?:local|dev|development|test|staging|prod|production))*
            | \.env[._-].* | \.(?:envrc|npmrc|pgpass|pypirc|git-credentials|aws|azure|gnupg|kube|ssh|s3cfg|vault-token|dockercfg)
            | [._]?(?:netrc|htpasswd) | pgpass\.conf | \.my(?:login)?\.cnf | kubeconfig(?:\.(?:ya?ml|json|conf))?
            | id_(?:rsa|dsa|ecdsa|ed25519).* | ssh_host_.*_key
            | (?:client_secret|service[-_]account).*\.json | credentials
            | (?:credentials|secrets|passwords)\.(?:json|toml|ya?ml|ini|properties|csv|txt)
            | login\x20data | logins\.json | key[34]\.db | wallet\.dat
            | .*(?:recovery|backup)[-_\x20]?codes.*\.txt
            )$",
        )
    });
    NAMES.is_match(&original(name))
}

/// A name in lower case, without what editors and people add to a copy.
pub(crate) fn original(name: &str) -> String {
    static MARKS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?x)^\#|^copy\x20of\x20|(?:\x20-)?\x20copy(?:\x20[0-9]+)?|\x20?\([0-9]+\)
            |(?:[~\#]|[._-](?:bak|bk|bkp|backup|old|orig|new|save|saved|copy|tmp|temp|sw[op]|rpmsave|dpkg-old|gz|~?[0-9]+)[0-9]*)+$",
        )
    });
    MARKS.replace_all(&name.to_lowercase(), "").into()
}
