"""Secrets and home directories are masked, and ordinary text is not."""

import json
import re
import time

import pytest
from dshdb.masking.masker import MASK, Masker

# Put together here, so that no scanner takes this file for a leak.
HEX = "3f9a1c7e5b2d48069e1f7a3c5d8b2e64"
MIXED = "Zq8Xw3Lm9Tb2Vc7Nd4Rf6Hg1Jk5Ps0YaUe3Io7Wx"
DEEPSEEK = f"sk-{HEX}"
KEY_LINES = "\n".join(["MIIE" + MIXED + "+/" + MIXED[:18], MIXED[::-1] + MIXED[:24], "Qw9="])
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))
TOKENS = [
    DEEPSEEK,
    f"sk-ant-api03-{MIXED}-{MIXED}",
    f"sk-proj-{MIXED}_x",
    f"ghp_{MIXED[:36]}",
    f"github_pat_11{MIXED[:20]}_{MIXED}",
    "AKIA" + "Q7WZ3XN5RT2LM6PB",
    "LTAI" + MIXED[:20],
    "AIza" + MIXED[:35],
    "xoxb" + f"-1234567890-1234567890-{MIXED[:24]}",
    "sk_live" + f"_{MIXED}",
    f"npm_{MIXED[:36]}",
    f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{MIXED}-_a",
    f"{BEGIN}\n{KEY_LINES}\n{END}",
]
IN_CONTEXT = [
    ("Authorization: Bearer {}", "abcdefghij"),
    ('curl -H "authorization: basic {}" x', "dXNlcjpwYXNz"),
    ('{{"Authorization": "Bearer {}"}}', HEX),
    ("请求头带上Bearer {}就行", MIXED),
    ("postgres://app:{}@db.example:5432/shop", "p@ss!w0rd"),
    ("redis://:{}@cache", "letmein"),
    ("DEEPSEEK_API_KEY={}\nDEBUG=1", "whatever"),
    ("export DB_PASSWORD='{}'", "correct horse"),
    ("SMTP_PASS={}\nSMTP_PORT=587", "abcd efgh ijkl mnop"),
    ('$env:GH_TOKEN = "{}"', MIXED),
    ("set SMTP_PASS={}", "hunter2"),
    ("KEY={}", HEX),
    ("DB_PASSWORD={}", "Xk9(mP.q"),
    ("AWS_SESSION_TOKEN={}", MIXED * 20),
    ("AWS_SECRET_ACCESS_KEY={}", f"/a{MIXED[:9]}/{MIXED[:28]}"),
    ("My password is {}.", "hunter2"),
    ("SECRET_KEY_BASE={}", HEX),
    ("SECRET_KEY = '{}'", "django-insecure-7#k(2@x"),
    ("aws_secret_access_key = {}", MIXED[:20] + "/" + MIXED[:19]),
    ("db:\n  password: {}\n", "swordfish"),
    ('{{"apiKey": "{}", "n": 1}}', HEX),
    ('password: str = "{}"', "hunter2"),
    ("https://x.example/a?access_token={}&page=2", HEX),
    ("Server=db;Password={};Port=1", "hunter2"),
    ("login --password {} --quiet", "hunter2"),
    ("mysql -u root -p{} shop", "hunter2"),
    ("curl -u ann:{} https://x.example", "hunter2"),
    ("sshpass -p {} ssh -p 2222 ann@box", "swordfish"),
    ("sshpass -p{} scp a box:", "hunter2"),
    ("sshpass -v -p '{}' ssh box", "correct horse"),
    ('sshpass -p "{}" ssh box', "correct horse"),
    ("<server><password>{}</password></server>", "swordfish"),
    ('<wsse:Password Type="text">\n  {}\n</wsse:Password>', "correct horse"),
    ("<dbPassword><![CDATA[{}]]></dbPassword>", "p&ss"),
    ("Cookie: {}\n", f"sid={HEX}; theme=dark"),
    ("数据库密码是{}，别外传", "hunter2"),
    ("密钥：{}。", HEX),
    ("**Password:** `{}`", "hunter2"),
    ("$ head -3 key\n{}\n$ ls", f"{BEGIN}\n{KEY_LINES[:-5]}"),
    ("$ tail -4 key\n{}\n$ ls", f"{KEY_LINES}\n{END}"),
]
ORDINARY = [
    f"commit {HEX}{HEX[:8]} sha256:{HEX}{HEX} session-7e62aa0a-1df9-4d78-9c65-39382b0537e6",
    f'"integrity": "sha512-{MIXED}{MIXED}abcdef=="',
    f'{{"session_key": "session-{HEX}", "token_id": "{HEX}"}}',
    f"task-{HEX} disk-usage sk-learn .sk-folding-cube-animation-delay",
    'api_key = os.environ["DEEPSEEK_API_KEY"]\ntoken = get_token()\npassword = self.password',
    "def login(password: str, token: Token | None = None, secret=None): connect(password=password, key=len)",
    "API_KEY=$API_KEY TOKEN=${TOKEN} SECRET=<your secret> PASSWORD=%PASSWORD% API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx",
    "MAX_TOKENS=4096\nPWD=/srv/app\nSORT_KEY=name\nTOKEN_URL=https://x.example/oauth2/token\nmax_tokens: 128000",
    "API_KEY = process.env.API_KEY\nconst token = await fetchToken();\nif password == confirmed: pass",
    "Authorization: Bearer $TOKEN is how bearer authentication works. The password is wrong.",
    "http://localhost:8000/a@b git@github.com:ann/shop.git postgres://app:${PASSWORD}@db",
    f'if text.startswith("{BEGIN}"): return True',
    "tests pass: 1234\n密码是必填的，token 是 string 类型",
    'sshpass -p "$PASSWORD" ssh box; sshpass -e ssh -p 2222 box; sshpass -f file ssh -p 2222 box',
    "<password>${env.PASSWORD}</password> <password></password> <p>login <user> <password> to start</p>",
    "<root>/srv/root</root>",
]


def masked(text, *directories):
    return Masker(directories).text(text)


def test_tokens_are_masked_whole_wherever_they_stand():
    for token in TOKENS:
        for around in ("{}", "密钥{}请保密", "a\n{}\nb", "x=`{}`.", "\x1b[31m{}\x1b[0m"):
            assert masked(around.format(token)) == around.format(MASK)
            for ensure_ascii in (True, False):
                as_json = json.dumps({"text": around.format(token)}, ensure_ascii=ensure_ascii)
                assert json.loads(masked(as_json)) == {"text": around.format(MASK)}


def test_the_words_around_a_value_give_it_away():
    for around, secret in IN_CONTEXT:
        assert masked(around.format(secret)) == around.format(MASK)
        as_json = json.dumps({"text": around.format(secret), "next": "stays"}, ensure_ascii=False)
        assert json.loads(masked(as_json)) == {"text": around.format(MASK), "next": "stays"}


def test_code_hashes_and_ids_stay():
    for text in ORDINARY:
        assert masked(text, "/root/app") == text
        assert masked(json.dumps(text), "/root/app") == json.dumps(text)


@pytest.mark.parametrize(
    ("cwd", "homes", "others"),
    [
        (
            "/home/ann/shop",
            ["/home/ann", "\\/home\\/ann", "%2Fhome%2Fann"],
            ["src/home/page", "https://x.example/home/page"],
        ),
        ("/Users/ann", ["/Users/ann"], ["/Users/Shared", "/users/7", "/api/Users/7"]),
        ("/root/shop", ["/root"], ["/srv/root", "/rooted"]),
        (
            "C:\\Users\\Li 伟\\shop",
            [
                "C:\\Users\\Li 伟",
                "c:/users/li 伟",
                "C:\\\\Users\\\\Li 伟",
                "C:\\\\Users\\\\Li \\u4f1f",
                "/mnt/c/Users/Li\\ 伟",
                "/c/Users/Li 伟",
                "c%3A/Users/Li%20%E4%BC%9F",
            ],
            ["C:\\Users\\Public"],
        ),
        ("/mnt/c/Users/ann/shop", ["C:\\Users\\ann"], []),
    ],
)
def test_the_home_that_a_directory_shows_in_every_spelling(cwd, homes, others):
    for home in homes:
        assert masked(f"在{home}/a.txt和 {home}里", cwd) == "在~/a.txt和 ~里"
    for other in others:
        assert masked(f"see {other}/a.txt", cwd) == f"see {other}/a.txt"


def test_the_users_own_home_and_the_count(tmp_path):
    masker = Masker()
    assert masker.text(f"{tmp_path / 'user'}/.env: API_KEY={DEEPSEEK}") == f"~/.env: API_KEY={MASK}"
    assert (masker.masked.secrets, masker.masked.home_paths) == (1, 1)


def test_a_password_is_masked_where_it_is_repeated_unless_it_is_a_word():
    masker = Masker()
    masker.learn("DB_PASSWORD=hunter2\nPOSTGRES_PASSWORD=postgres")
    assert masker.text("Log in to postgres with hunter2.") == f"Log in to postgres with {MASK}."


def test_the_home_of_any_account_is_masked():
    homes = [
        *("/home/bob", "/home/bob.lee", "/Users/bob", "/var/home/bob", "%2Fhome%2Fbob", "\\/home\\/bob"),
        *(
            "C:/Users/bob",
            "d:\\users\\Bob Lee",
            "C:\\\\Users\\\\张三",
            "C:\\\\Users\\\\\\u5f20\\u4e09",
            "C:\\Users\\BOBLEE~1",
        ),
        *("/mnt/c/Users/bob", "/c/Users/bob", "/cygdrive/c/Users/bob", "C%3A%5CUsers%5Cbob"),
        *("C:\\Documents and Settings\\bob", "wsl$\\Ubuntu\\home\\bob"),
    ]
    for home in homes:
        slash = re.findall(r"\\/|%2F|%5C|\\+(?!u)|/", home)[-1].replace("\\\\\\", "\\\\")
        assert masked(f"在{home}{slash}a.txt", "D:/work") == f"在~{slash}a.txt"
    assert masked("file:///home/bob/a box:/home/bob, --C-Users-bob-shop--") == "file://~/a box:~, --C-~-shop--"


def test_each_of_many_passwords_is_masked_where_it_is_repeated():
    masker = Masker()
    for number in range(3000):
        masker.learn(f"DB_PASSWORD=horse{number}x")
        assert masker.text(f"horse{number // 2}x or horse{number + 1}x") == f"{MASK} or horse{number + 1}x"


def test_a_repeated_password_is_masked_as_json_and_urls_spell_it():
    masker = Masker()
    masker.learn("DB_PASSWORD=p@ss\\w0rd")
    assert masker.text("p%40ss%5Cw0rd p@ss\\\\w0rd") == f"{MASK} {MASK}"


def test_repetitive_text_takes_no_quadratic_time():
    started = time.process_time()
    for piece in ("a", "\\", "/", "sk-", "eyJ", "key=", "://a:", " ", BEGIN):
        masked(piece * (150_000 // len(piece)), "/home/a")
    assert time.process_time() - started < 10
