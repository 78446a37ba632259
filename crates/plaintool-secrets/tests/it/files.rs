use plaintool_secrets::{FileKind, is_secret_file_name};

#[test]
fn a_copy_of_a_secret_file_is_one_too() {
    for name in [
        "prod.env.bak",
        "secrets.yaml~",
        "#secrets.yaml#",
        "terraform.tfvars",
        "terraform.tfstate.1700000000.backup",
        "kubeconfig",
        "server.PEM.old",
        "credentials (1).json",
        "secrets - Copy.toml",
        "app.env.production",
        "id_rsa.2024-01-05",
        "github-recovery-codes.txt",
    ] {
        assert!(is_secret_file_name(name), "{name}");
    }
    for name in [
        "notes.bak",
        "vite.env.d.ts",
        "secrets.md",
        "monkey",
        "kubeconfig.go",
    ] {
        assert!(!is_secret_file_name(name), "{name}");
    }
}

#[test]
fn credentials_are_found_in_the_files_that_people_keep_them_in() {
    let random = "a8Kq".repeat(16);
    for (path, text) in [
        ("database.yml", "production:\n  password: tiger\n"),
        ("database.yml.bak", "url: postgres://app:tiger@db/shop"),
        ("app.properties", "spring.datasource.password=Tiger!7"),
        ("appsettings.json", r#"{"Db": "Server=db;Password=tiger;"}"#),
        ("web.config", r#"<add key="SmtpPassword" value="tiger"/>"#),
        ("settings.xml", "<password>tiger</password>"),
        ("pod.yaml", "- name: DB_PASSWORD\n  value: tiger"),
        ("s.yaml", "kind: Secret\ndata:\n  a: dGlnZXI=\n"),
        ("wp-config.php", "define( 'DB_PASSWORD', 'tiger' );"),
        ("settings.py", "SECRET_KEY = 'x(7!kq'"),
        ("deploy", "export GITHUB_TOKEN=q7Zr41x"),
        ("cluster", &format!("    client-key-data: {random}")),
        ("config.json", &format!(r#"{{"auth": "{random}"}}"#)),
        ("export.csv", "name,url,username,password\r\na,b,c,d"),
        ("export.csv", "Logins\n\n\"url\";\"login_password\"\na;b"),
        ("keys.csv", "Access key ID,Secret access key\na,b"),
        ("export.txt", "site\tuser\tpassword\na\tb\tc"),
        ("db_password.txt", "tiger\n"),
        ("secrets/stripe", "# The live one\nq7Zr41x"),
        ("redis.conf", "port 1\nrequirepass tiger\n"),
        ("Dockerfile", "ENV DB_PASSWORD tiger"),
        ("backup.sh", "mysqldump -u root -ptiger shop"),
        ("fetch.sh", "curl -s -u ann:tiger $URL"),
        ("mail.yml", "auth:\n  pass: tiger9"),
        ("app.yml", "password: \"!Tiger9\""),
        ("app.yml", "password: correct Horse battery"),
        ("vars.json", r#"{"key": "password", "value": "tiger"}"#),
        ("client.py", &format!("API_KEY = \"{random}\"")),
        ("access.log", &format!("GET /a?api_key={random} 200")),
        ("a.txt", &format!("AccountName=a;AccountKey={random}==;")),
        ("api.http", &format!("Authorization: Bearer {random}")),
        ("jwk.json", &format!(r#"{{"kty":"EC","d":"{random}"}}"#)),
        (
            "jar.txt",
            &format!("a.test\tTRUE\t/\tTRUE\t0\tsid\t{random}"),
        ),
        (
            "a.md",
            &format!("https://hooks.slack.com/services/T1/B1/{random}"),
        ),
        ("shadow", &format!("root:$6$salt${random}:1:")),
        ("notes.md", &format!("Use ghp_{random}.")),
        (
            "key.asc",
            &format!(
                "-----BEGIN PGP PRIVATE KEY BLOCK-----\r\nVersion: GnuPG v2\r\nComment: Zoë\r\n\r\n{random}"
            ),
        ),
    ] {
        assert!(
            FileKind::of(path).holds_credentials(text, true),
            "{path}: {text}"
        );
    }
}

#[test]
fn references_labels_and_examples_are_no_credentials() {
    for (path, text) in [
        (
            "database.yml",
            "password:\nhost: db\npassword: <%= ENV['PW'] %>",
        ),
        (
            "compose.yml",
            "PASSWORD: ${PW}\nPASSWORD_FILE: /run/secrets/pw\nurl: pg://a:${PW}@db",
        ),
        (
            "ci.yml",
            "id-token: write\ntoken: ${{ secrets.T }}\nsecrets: inherit",
        ),
        (
            "package.json",
            r#"{"registry-auth-token": "^5.0.1", "a": ["password", "name"]}"#,
        ),
        (
            "en.json",
            r#"{"password": "Password", "new_password": "Enter a new one"}"#,
        ),
        ("INSTALL", "Sign in with\n  login: admin\n  password: admin"),
        (
            "reset_password.txt",
            "Follow this link to choose a password.",
        ),
        ("app.yml", "password: *shared\npass: true"),
        ("backup.sh", "mysql -u root -p$PW shop\nmysql -p shop"),
        ("client.py", "token = hashlib_sha256_b64encode1234(x)"),
        ("list.log", "GET /a?page_token=Cg8KDWxpc3Q3Nzg5YWJj9Cg8KDW"),
        (
            "tasks.csv",
            "task,owner\nReset password,ann\nOrder milk,bob",
        ),
        ("locales/fi.yml", "password: Salasana"),
        ("main.tf", "password = var.db_password"),
        ("settings.py", "PASSWORD = os.environ['PW']"),
        (
            "guide.md",
            "Set password: tiger, or use postgres://user:pass@localhost/db.",
        ),
        ("tickets.csv", "id,subject\n1,password\n2,Forgot password"),
        ("users.csv", "name,password_changed_at\nann,2024"),
    ] {
        assert!(
            !FileKind::of(path).holds_credentials(text, true),
            "{path}: {text}"
        );
    }
}

#[test]
fn a_databases_logins_are_credentials_where_they_are_set_up() {
    let holds = |path: &str, text: &str| FileKind::of(path).holds_credentials(text, true);
    for (path, text) in [
        ("init.sql", "CREATE ROLE app LOGIN\n  PASSWORD 'tiger';"),
        (
            "init.sql.bak",
            "alter user 'app'@'%' identified by 'tiger';",
        ),
        ("userlist.txt", "\"app\" \"tiger\"\n"),
    ] {
        assert!(holds(path, text), "{text}");
    }
    for (path, text) in [
        (
            "init.sql",
            "CREATE ROLE app LOGIN PASSWORD '${APP_PASSWORD}';",
        ),
        (
            "init.sql",
            "CREATE ROLE app; SELECT 1 WHERE password = 'tiger';",
        ),
        ("guide.md", "CREATE ROLE app LOGIN PASSWORD 'tiger';"),
        ("userlist.txt", "Ada Okafor\nBruno Silva\n"),
    ] {
        assert!(!holds(path, text), "{text}");
    }
}
