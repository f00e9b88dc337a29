"""The conversations about a small game, 灯塔 (Lighthouse), in a Windows folder."""

from datetime import datetime

from ..manual.example_home.pictures import BLUE, INK, ORANGE, Canvas
from ..manual.example_home.playback import id_for, milliseconds
from .early_log import EarlyLog

WORKSPACE = "灯塔"
CWD = "D:\\Games\\灯塔"
LONG = f"session-{id_for('调整灯塔的关卡')}"
STRAY_WITH_PROMPTS = id_for("音效清单")
SCREENSHOT_SIZE = (1920, 1080)

_START = milliseconds(datetime(2026, 8, 3, 2, 0))
_LEVELS = 46
_WEATHER = ("晴朗", "薄雾", "大雨", "风暴", "满月", "暴雪")
_ENDINGS = {  # of the turns that do not complete, by level
    7: ("aborted", {"reason": {"kind": "user"}}),
    13: ("error", {"error": {"message": "Insufficient balance", "code": "QUOTA"}}),
    21: ("max-tokens", {}),
    29: ("interrupted", {}),
    34: ("aborted", {"reason": {"kind": "user"}}),
}


def _screenshot():
    width, height = SCREENSHOT_SIZE
    canvas = Canvas(width, height, INK)
    canvas.rectangle((0, 760, width, height), BLUE)
    canvas.polygon([(380, 330), (width, 120), (width, 620)], "#f7e9a8")
    canvas.polygon([(300, 780), (340, 320), (420, 320), (460, 780)], "white")
    canvas.rectangle((325, 270, 435, 325), ORANGE)
    canvas.label((40, 40), "Level 3   Ships saved: 12   59 FPS", 28, "white", "lm")
    return canvas.png()


def _design_notes():
    """An answer of several screens. The word 雾笛 is only near its end."""
    sections = [
        f"## 第 {level} 关：{_WEATHER[level % 6]}\n\n"
        f"这一关有 {level + 2} 艘船，礁石每 {40 - level} 秒露出一次。玩家要先照亮航道，再引导最慢的那艘船进港。\n\n"
        f"- 光束角度：{60 - level} 度\n- 船速：每秒 {10 + level} 格\n- 失败条件：沉没 {1 + level // 8} 艘"
        for level in range(1, 25)
    ]
    ending = "## 结论\n\n能见度低于三成时改用**雾笛**，船会朝声音转向。`fog_horn_range` 最终定为 480。"
    return "\n\n".join([*sections, ending])


def _level_file(level):
    return f'{{\n  "level": {level},\n  "ships": 3,\n  "speed": 10,\n  "weather": "晴朗"\n}}\n'


def _tune(log, level):
    name, weather = f"levels\\{(level - 1) % 14 + 1:02}.json", _WEATHER[level % 6]
    log.prompt(f"第 {level} 关改成{weather}，再难一点。", minutes_later=600 if level % 10 == 0 else 3)
    if name not in log.files:
        log.write(name, _level_file(level), saying="这一关还没有文件，先建一个。")
    log.read(name, thinking="先看现在的数值，再决定改多少。")
    if level % 12 == 5:
        options = {"加船": "同时要照顾更多的船", "提速": "留给玩家的时间更少"}
        log.ask(f"第 {level} 关怎样加难度？", options, "提速", "别超过每秒 60 格" if level == 17 else None)
    speed = next(line for line in log.files[name].splitlines() if "speed" in line)
    log.edit(name, speed, f'  "speed": {10 + level},', saying="把船速提高。")
    log.edit(name, log.files[name].splitlines()[-2], f'  "weather": "{weather}"')
    if level in _ENDINGS:
        kind, reason = _ENDINGS[level]
        return log.end_turn(kind, **reason)
    output = "1 failed, 17 passed\n[exit code: 1]" if level % 9 == 0 else "18 passed"
    log.shell("python -m pytest -q", output, saying="跑一下测试。", approval_seconds=45 if level % 8 == 0 else 0)
    return log.reply(f"第 {level} 关现在是{weather}，船速每秒 {10 + level} 格。").end_turn()


def _long_conversation(home):
    log = EarlyLog(LONG, CWD, at=_START)
    picture = home.image(_screenshot(), name="屏幕截图 2026-08-03.png")
    log.prompt("这是现在的画面。帮我把二十四个关卡的难度排一遍。", picture).title("调整灯塔的关卡", "provider")
    log.shell("Get-Content C:\\Users\\mei\\Documents\\关卡想法.txt", "越往后雾越大。", saying="先看你记的想法。")
    helper = log.helper(id_for("清点关卡"), "清点关卡", "列出 levels 里现有的关卡文件。", "现在有两个关卡文件。")
    log.reply(_design_notes()).end_turn().plugin_event()
    for level in range(1, _LEVELS + 1):
        _tune(log, level)
    return [log, helper]


def _strays():
    """Subagents whose conversation another tool removed. The user went on typing into one of them."""
    gone = EarlyLog(f"session-{id_for('已经删掉的对话')}", CWD, at=_START - 9 * 86_400_000).prompt("做音效")
    labels = ["音效清单", *(f"检查贴图 {number}" for number in range(1, 6))]
    strays = [gone.helper(id_for(label), label, f"{label}，然后汇报。", "已经完成。") for label in labels]
    strays[0].start_turn()
    typed = {"id": "typed-1", "role": "user", "source": {"kind": "user", "rpcId": "rpc-1"}}
    typed["content"] = [{"type": "text", "text": "海浪声用我自己录的那一段，别换。"}]
    strays[0].emit("user/message", typed, surfaceOp="append").reply("好，保留你录的海浪声。").end_turn()
    return strays


def lighthouse_logs(home):
    short = EarlyLog(f"session-{id_for('打包发布')}", CWD, at=_START + 12 * 86_400_000)
    short.prompt("怎么打包成一个 exe？").title("打包发布", "provider").fail(code="RATE_LIMIT")
    short.end_turn("error", error={"message": "Too many requests", "code": "RATE_LIMIT"})
    short.prompt("再试一次").reply("用 `pyinstaller --onefile main.py`。").end_turn()
    return [*_long_conversation(home), short, *_strays()]
