"""Secrets that their place gives away: in a command, an address, a header or a file of a known format."""

import re
from collections.abc import Iterator

from .findings import STAND_IN, Found

# The parts of the patterns. \0 stands where the text had an escape, such as the backslash before a quote in JSON.
_QUOTED = r"""(?:\0*+"([^\n\0"]{1,200}+)\0*+"|'([^\n']{1,200}+)')"""
_ARGUMENT = rf"""(?:{_QUOTED}|([^\s\0"'`-][^\s\0"'`]{{2,200}}+))"""
_OTHER_ARGUMENTS = r"(?:[^\n|;&]|(?<=\\)\n|(?<=\\\0)\n){0,300}?"
_QUOTE = r"""[\0"']{0,8}+"""
_GAP = r"[\s\0]{0,80}+"
_SECRET_NAME = r"[\w.:-]{0,40}?(?:password|passwd|pwd|secret|token|(?:api|access|secret|private)[_.-]?key)"
_USER = r"""[^\s\0:/@"'<>]{0,200}+"""


def _after_flag(programs: str, flag: str) -> list[tuple[str, str]]:
    return [
        (name, rf"{name}(?<![a-z]{name})\w{{0,12}}+(?=[ .]){_OTHER_ARGUMENTS} (?:{flag}){_ARGUMENT}")
        for name in programs.split("|")
    ]


# For each kind: a word that the text must hold, and a pattern for the text in lower case. Its last group is the secret.
_PATTERNS = {
    "command_password": [
        *_after_flag("mysql|mariadb|7z|rar", "-p"),
        *_after_flag("mongo|sqlcmd|bcp|mosquitto_|ipmitool|zip|unzip|useradd|usermod|cypher-shell", r"-p +(?!\d{1,5}\b|[\w./-]{1,80}\.[a-z]{2,4}\b)"),
        *_after_flag("mysql|mariadb", r"-p +(?=[a-z]{0,40}[\d!@#$%^&*])(?![\w]{0,40}_|\d{1,5}\b)"),  # a slip, or else the database
        *_after_flag("ssh-keygen", "-n +"),
        *_after_flag("freerdp|xfreerdp", "/p:"),
        *_after_flag("net use", r"/user:[^\s]{1,80}+ +(?!/)"),
        *_after_flag("sudo -s", "<<< *"),
        *_after_flag("login", r"-p +(?!\d{1,5}\b)"),
        *_after_flag("redis-cli|valkey-cli", "-a +"),
        *_after_flag("ldap|add-generic-password", "-w +"),
        *_after_flag("plink|pscp|putty", "-pw +"),
        *_after_flag("openssl", r"-k +|-pass(?:in|out)? +[\"']?pass:"),
        ("sshpass", rf"sshpass(?: +-v)? +-p *{_ARGUMENT}"),
        *[(name, rf"{name} {_OTHER_ARGUMENTS}(?:-u|--user)[ =]*+{_QUOTE}[\w.@\\-]{{0,80}}+[:%,]([^\s\0\"']++)") for name in ("curl", "smbclient", "lftp")],
        ("http -a ", r"http -a [\w.@-]{1,80}+:([^\s\0\"']++)"),
        ("send ", r"send +\0*+\"(?=[a-z]{0,40}[\d!@#$%^&*])([^\s\0\"\\]{6,80}+)[\0\\]"),  # an answer to `expect`
        ("htpasswd", rf"htpasswd +-[a-z]{{0,4}}b[a-z]{{0,4}} (?:[^\s\0]{{1,200}}+ ){{1,2}}{_ARGUMENT}"),
        ("sudo -s", rf"(?:echo|printf) +{_ARGUMENT} *\| *sudo -s"),
        ("-stdin", rf"(?:echo|printf)(?: -n)? +{_ARGUMENT} *\|{_OTHER_ARGUMENTS}--(?:password-)?stdin"),
        ("passwd --stdin", rf"echo +{_ARGUMENT} *\| *(?:sudo )?passwd --stdin"),
        ("chpasswd", rf"echo +{_QUOTE}[\w.-]{{1,40}}+:([^\s\0\"']{{1,200}}+){_QUOTE} *\| *(?:sudo )?chpasswd"),
        ("net user", rf"net user [\w.$-]{{1,40}}+ +(?!/){_ARGUMENT}(?= /|[\n\0\"]|$)"),
        ("-securestring", rf"convertto-securestring +(?:-string +|-asplaintext +|-force +){{0,3}}{_QUOTED}"),
        ("rabbitmqctl", rf"rabbitmqctl +(?:add_user|change_password) +[^\s\0]{{1,80}}+ +{_ARGUMENT}"),
        ("requirepass", rf"requirepass +{_ARGUMENT}"),
        ("masterauth", rf"masterauth +{_ARGUMENT}"),
        ("> auth ", rf"\d> auth +(?:[a-z]{{1,20}} +)?{_ARGUMENT}"),
        *[(name, rf"{name} {_OTHER_ARGUMENTS}\b\w{{1,30}}+/([^\s\0/@]{{3,80}}+)@") for name in ("sqlplus", "expdp", "impdp")],
    ],
    "sql_password": [
        ("identified ", rf"identified +(?:with +\w{{1,40}}+ +)?by +(?:{_QUOTED}|(?=\w{{0,40}}\d)(\w{{4,80}}+))"),
        ("password '", rf"(?:with|encrypted|login|superuser) +password +{_QUOTED}"),
    ],
    "code_password": [
        *[(call, rf"{re.escape(call)}{_QUOTE}[\w.@-]{{1,80}}+{_QUOTE}, *{_QUOTED} *\)") for call in (".login(", "auth=(", "basicauth(", ".auth(", "credential(", "credentials(")],
        *[(call, rf"{re.escape(call)}[^\n,()]{{1,300}}+,[^\n,()]{{1,80}}+, *{_QUOTED}") for call in ("getconnection(", "mysqli_connect(", "new mysqli(", "new pdo(")],
    ],
    "url_password": [
        ("://", rf"://{_USER}:(?!\d+[?#,;])([^\s\0/\"'<>]{{1,200}})@(?=[\w\[])"),
        *[(mark, rf":([^\s\0:\"']{{3,200}}){re.escape(mark)}") for mark in ("@tcp(", "@unix(")],
        ("jdbc:oracle", r"jdbc:oracle:\w{1,10}:\w{1,40}/([^\s\0@]{3,200}+)@"),
    ],
    "url_token": [
        ("://", r"://(?=[\w-]{0,200}\d)([\w-]{20,200}+)(?::x-oauth-basic|:)?@(?=[\w\[])"),
        *[(f"{name}=", rf"{name}=(?<=[?&;_-]{name}=)(?=[\w%+/-]{{0,200}}\d)([\w%+/-]{{16,}}+=*)") for name in ("key", "ak", "sk", "sig", "sign", "signature", "auth", "appid", "code", "ticket")],
        ("hook", r"(?:hooks\.slack\.com/services|/api/webhooks|/bot/v2/hook)/([\w/-]{20,}+)"),
        ("/bot", r"/bot(\d{6,12}:[\w-]{30,}+)"),
    ],
    "authorization_header": [
        ("authorization", r"authorization[\0\"'\]]{0,8}\s{0,8}[:=,][ \0\"'`]{0,20}(?:bearer|basic|token|apikey|key|bot) +([\w.~+/-]{6,}+=*)"),
        ("authorization", rf"authorization{_QUOTE}: *{_QUOTE}(?=[\w.~+/-]{{0,80}}\d)([\w.~+/-]{{16,}}+=*)"),
        ("bearer", r"bearer +(?=[\w.~+/-]{0,200}\d)([\w.~+/-]{12,}+=*)"),
    ],
    "cookie": [
        ("cookie", rf"cookie{_QUOTE}[: ] *{_QUOTE}(?=[\w.-]{{1,80}}+=)([^\n\0\"']{{16,}}+)"),
        *[(name, rf"{name}=([\w%.-]{{16,}}+)") for name in ("sessid", "sessionid", "sessdata")],
    ],
    "file_password": [
        *[(port, rf"{re.escape(port)}[\w*-]{{1,63}}+:[\w*.@-]{{1,63}}+:([^\s\0\"]{{3,200}}+)") for port in (":5432:", ":5433:", ":6432:", ":6543:", ":5439:", ":*:")],  # .pgpass
        ("machine ", rf"machine [\w.-]{{1,200}}+{_GAP}login [^\s\0]{{1,200}}+{_GAP}password +{_ARGUMENT}"),  # .netrc
        (":$", r":(\$(?:[156y]|2[aby]|apr1|argon2i?d?)\$[\w./$=,+]{20,}+)"),  # a hash from shadow or .htpasswd
        # A name and its value apart, as Kubernetes, .NET and Spring have them.
        ("value", rf"(?:name|key|type){_QUOTE} ?[:=] *{_QUOTE}{_SECRET_NAME}{_QUOTE},?{_GAP}(?:\d{{1,6}}[:\t]{_GAP})?{_QUOTE}value{_QUOTE} ?[:=] *{_ARGUMENT}"),
        ("</", rf"<({_SECRET_NAME})(?: [^<>\n]{{0,200}}+)?(?<!/)>{_GAP}(?:<!\[cdata\[)?([^<\n]{{1,200}}?)(?:]]>)?{_GAP}</\1>"),
        (" name=", rf" name={_QUOTE}{_SECRET_NAME}{_QUOTE}>([^<\n]{{4,200}}+)</"),
    ],
}  # fmt: skip
_RULES: dict[str, list[tuple[str, re.Pattern[str]]]] = {}
for _kind, _patterns in _PATTERNS.items():
    for _hint, _pattern in _patterns:
        _RULES.setdefault(_hint, []).append((_kind, re.compile(_pattern, re.ASCII)))
HINTS = _RULES.keys()


def credentials(text: str, lower: str, hints: set[str]) -> Iterator[Found]:
    for hint in hints & HINTS:
        for kind, pattern in _RULES[hint]:
            for match in pattern.finditer(lower):
                start, end = match.span(match.lastindex or 0)
                if not STAND_IN.match(text[start:end]):
                    yield Found(start, end, kind, "name")
