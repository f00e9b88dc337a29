"""The forms in which secrets turn up in conversations. Every secret here is made up."""

import json
import random
import string

import pytest
from dshdb.masking.masker import Masker
from dshdb.masking.rules import find_secrets

WORD, SYMBOLS = "Kx7mule42Q", "v9!Rt#e2w"
HEX = "c41d8e07b95a4f3e82d6a1907fbc35e2"
LONG_HEX, UUID = HEX + "7a90be14", "5b1e9c70-3d2a-4f86-a4c1-90e7d2b8f613"
RUN = "Vb3nQ8wZr5Ky1TfD7hLc2XmJ9sGp4EuA"
PASSWORDS = r"""
redis-cli -h cache -p 6379 -a @@ ping
mongodump --host db -u root -p @@ --out dump
mysqldump -uroot -p@@ shop
mariadb -u root -p'@@'
sqlcmd -S db -U sa -P @@
docker login -u ann -p @@ registry.example
az login -u ann -p @@
echo '@@' | docker login -u ann --password-stdin
echo "@@" | sudo -S apt update
echo 'root:@@' | chpasswd
echo @@ | passwd --stdin ann
htpasswd -bc .htpasswd ann @@
ldapsearch -x -D cn=admin -w @@
plink -ssh ann@box -pw @@
openssl pkcs12 -export -passout pass:@@
openssl enc -aes-256-cbc -k @@
keytool -list -storepass @@
zip -r -P @@ a.zip docs
7z a -p@@ a.7z docs
net user ann @@ /add
ConvertTo-SecureString "@@" -AsPlainText -Force
smbclient //box/share -U ann%@@
sqlplus scott/@@@orcl
rabbitmqctl add_user ann @@
mosquitto_pub -u ann -P @@ -t a
wget --http-password=@@ x
PGPASSWORD=@@ psql
nmcli dev wifi connect Cafe password @@
127.0.0.1:6379> AUTH @@
ALTER USER ann WITH PASSWORD '@@';
CREATE USER ann IDENTIFIED WITH mysql_native_password BY '@@';
SET PASSWORD FOR ann = PASSWORD('@@');
requirepass @@
machine git.example login ann password @@
*:*:*:ann:@@
localhost:5432:shop:ann:@@
spring.datasource.password=@@
MYSQL_PWD=@@
ADMINPASS=@@
db_pw = @@
psk="@@"
pass: @@
ENV DB_PASSWORD @@
DB_PASSWORD_PROD=@@
REDIS_AUTH=@@
SMTP_PASSWORD=[@@
- name: SMTP_PASSWORD⏎  value: "@@"
{"name": "DB_PASSWORD", "value": "@@"}
<add key="DbPassword" value="@@" />
<property name="password" value="@@"/>
<property name="connection.password">@@</property>
<clientSecret>@@</clientSecret>
define('DB_PASSWORD', '@@');
'password' => '@@',
os.getenv("DB_PASSWORD", "@@")
config.setPassword("@@");
smtp.login("ann@x.example", "@@")
requests.get(url, auth=("ann", "@@"))
DriverManager.getConnection(url, "root", "@@")
Data Source=db;User ID=sa;Pwd=@@;Encrypt=true
ann:@@@tcp(db:3306)/shop
amqp://ann:@@@queue
jdbc:oracle:thin:scott/@@@db:1521
the password for the staging database is @@
I changed the password to @@ yesterday
log in with admin / @@
Password:⏎@@
| password | @@ |
db:6432:shop:ann:@@
mysql -u root -p @@
xfreerdp /u:ann /p:@@ /v:box
net use Z: /user:ann @@
sudo -S ls <<< "@@"
ssh-keygen -t ed25519 -N @@
http -a ann:@@ x.example
send "@@\r"
root / @@
new PDO($dsn, 'root', '@@')
<input type="password" value="@@">
const DB_PASS: &str = "@@";
password = b"@@"
DB_PASSWORD ?= @@
DB_PASSWORD={@@
账号 admin 密码 @@
把密码改成@@吧
服务器的口令为：@@。
密码是“@@”
测试账号：admin/@@
"""
TOKENS = r"""
https://@@@git.example/a.git
https://api.map.example/geo?address=x&ak=@@
https://x.example/weather?q=Paris&appid=@@
https://x.example/a.zip?sv=2024&sig=@@
https://oapi.example/robot/send?access_token=@@
https://open.feishu.cn/open-apis/bot/v2/hook/@@
https://@@@o1.ingest.example/42
x-api-key: @@
aws configure set aws_secret_access_key @@
PRIVATE-TOKEN: @@
Authorization: @@
Ocp-Apim-Subscription-Key: @@
curl -b "PHPSESSID=@@" x
//registry.example/:_authToken=@@
AccountKey=@@;EndpointSuffix=x
<apiKey>@@</apiKey>
appSecret: '@@'
process.env.API_KEY || '@@'
use this token for the deploy: @@
my api key is @@, thanks
我的 token 是 @@
用这个密钥 @@ 试试
邮箱授权码：@@
"""
BY_SHAPE = [
    *(RUN, HEX, HEX + HEX[::-1], RUN.lower(), RUN.upper(), RUN[:17], f"{RUN[:9]}+{RUN[9:20]}/{RUN[20:]}=="),
    *(f"{RUN[:10]}-{RUN[10:19]}_{RUN[19:]}", f"newvendor_live_{RUN}", f"key-{HEX}", f"0x{HEX}{HEX[::-1]}"),
]
HARMLESS = f"""
{LONG_HEX} Fix the total
request {UUID} failed
{HEX}{HEX}  dist/shop.tar.gz
md5: {HEX}
password={{form.password2}} token={{tokens[0]}}
The SHA-256 of the file is {HEX}{HEX}
/var/cache/build/{HEX}/out.o and C:\\Temp\\{RUN}\\a.txt
dist/assets/main.{HEX}.js @shop+cart@1.2.0_{HEX}
https://git.example/ann/shop/commit/{LONG_HEX}
"tool_call_id": "call_00_{RUN}", "requestId": "{RUN}"
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5{RUN} ann@box
data:image/png;base64,iVBORw0KGgo{RUN}
XMLHttpRequestEventTarget convertUtf8ToUtf16LittleEndian AbstractSingletonProxyFactoryBean HTML5CanvasRenderingContext2D
test_reads_v2_logs_with_crc32_checksums x86_64-unknown-linux-gnu cp311-cp311-manylinux2014_x86_64
huoquyonghuxinxiliebiao ERR_SSL_VERSION_OR_CIPHER_MISMATCH 20261031T120000Z-session-7e62aa0a
src/main/java/com/example/v2/api/UserController.java node_modules/@babel/plugin-transform-es2015-classes
ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/
mysql -h db -P 3306 -u root -p shop; mkdir -p build; unzip -p a.zip notes.txt; docker run -p 8080:80 mongo
The password is hashed with SHA256 or Argon2id. Users are identified by email.
["username", "password", "email1"] headers.get("token") bypass=enabled
""".strip().splitlines()


def forms(lines):
    return [line.replace("⏎", "\n") for line in lines.strip().splitlines()]


def leaked(texts, secret):
    """Also as a tool's arguments, which are JSON."""
    spelt = [spelling for text in texts for spelling in (text, json.dumps({"text": text}, ensure_ascii=False))]
    masked = [Masker().text(text.replace("@@", secret, 1)) for text in spelt]
    return [text for text in masked if secret[:6] in text or secret[-6:] in text]


@pytest.mark.parametrize("secret", [WORD, SYMBOLS])
def test_a_short_password_is_given_away_by_what_is_around_it(secret):
    assert leaked(forms(PASSWORDS), secret) == []


@pytest.mark.parametrize("secret", [RUN, HEX, LONG_HEX, UUID])
def test_a_token_is_masked_even_if_it_looks_like_a_commit_or_a_uuid(secret):
    assert leaked(forms(TOKENS), secret) == []


@pytest.mark.parametrize("secret", BY_SHAPE)
def test_a_random_token_is_masked_where_nothing_names_it(secret):
    assert leaked(["@@", "try @@ instead", "试试@@吧", "new Client('@@')", "https://x.example/in/@@"], secret) == []


@pytest.mark.parametrize(
    "alphabet", [string.ascii_lowercase + string.digits, string.ascii_letters + string.digits + "+/"]
)
def test_hardly_any_random_token_passes_for_a_name_or_a_path(alphabet):
    chance = random.Random(1)
    tokens = ["".join(chance.choices(alphabet, k=40)) for _ in range(1000)]
    assert sum(token[10:30] in Masker().text(token) for token in tokens) <= 5


def test_what_is_shown_to_be_harmless_stays():
    assert [masked for text in HARMLESS if (masked := Masker().text(text)) != text] == []


def test_a_finding_names_its_rule_and_its_evidence():
    found = find_secrets(f"gsk_{RUN}\nredis-cli -a {WORD}\n{RUN[::-1]}")
    assert [(each.kind, each.evidence) for each in found] == [
        ("groq_key", "vendor"),
        ("command_password", "name"),
        ("random_token", "shape"),
    ]
