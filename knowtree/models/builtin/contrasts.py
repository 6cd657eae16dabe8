"""Small differences of wording that reverse a meaning, and that an embedding barely notices."""

import re
from collections.abc import Sequence
from itertools import combinations, groupby, pairwise

from anyascii import anyascii

from knowtree.knowledge.terms import stem
from knowtree.shared.text import has_han

# A line is a set of alternatives that exclude each other. Commas join synonyms.
_ALTERNATIVES = """
maximum,max,highest,largest,biggest,greatest,longest,upper,最大,最高,最多,最长,上限 minimum,min,lowest,smallest,least,shortest,fewest,最小,最低,最少,最短,下限
increase,rise,raise,grow,growth,gain,增加,增大,上升,升高,提高,变大,增长 decrease,fall,drop,reduce,lower,shrink,decline,减少,减小,下降,降低,变小
high,higher,large,larger,big,bigger,greater,more,longer,更大,更高,更多,越大,越高 low,lower,small,smaller,less,fewer,shorter,更小,更低,更少,越小,越低
above,over,exceed,高于,大于,超过,以上 below,under,低于,小于,以下
before,earlier,之前,以前,早于 after,later,之后,以后,晚于
first,earliest,oldest,首个,最早 last,latest,final,newest,youngest,最后,最晚
start,begin,began,open,opening,开始,开启,打开,开放,开通,启动 end,finish,stop,close,closing,shut,结束,关闭,停止
born,birth,出生 die,died,death,dead,去世,逝世,死亡
input,inlet,import,upload,read,输入,入口,进口,上传,读取 output,outlet,export,download,write,输出,出口,下载,写入
inner,inside,internal,内部,内侧 outer,outside,external,外部,外侧
advantage,benefit,strength,优点,优势,好处 disadvantage,drawback,weakness,缺点,劣势,坏处
cause,原因 effect,consequence,后果
win,won,winner,赢得,获胜 lose,lost,loser,输掉
buy,bought,buyer,买方 sell,sold,seller,卖方
positive,正极,正电,阳性 negative,负极,负电,阴性
fast,faster,更快,加快 slow,slower,更慢,减慢
hot,hotter,warm,heat,加热 cold,colder,cool,冷却
absorb,吸收 release,emit,释放
allow,permit,accept,允许,接受 deny,reject,block,拒绝
enable,启用 disable,禁用
add,添加 remove,delete,删除
forward,前向,正向 backward,reverse,反向
left,左侧,左边 right,右侧,右边
front,前轮,前部 rear,后轮,后部
top,顶部 bottom,底部
clockwise,顺时针 counterclockwise,anticlockwise,逆时针
north,northern,北部,北方 south,southern,南部,南方 east,eastern,东部,东方 west,western,西部,西方
male,men,man,男性 female,women,woman,女性
father,父亲 mother,母亲
adult,成人,成年人 child,children,儿童
boil,boiling,沸点,沸腾 melt,melting,熔点,熔化 freeze,freezing,冰点,凝固
always,总是 sometimes,有时 rarely,seldom,很少
must,mandatory,required,必须 optional,可选
length,长度 width,wide,宽度 height,tall,高度 depth,deep,深度
radius,半径 diameter,直径
mean,平均值,均值 median,中位数 variance,方差
hourly,每小时 daily,每天,每日 weekly,每周 monthly,每月 yearly,annually,每年
spring,春季 summer,夏季 autumn,秋季 winter,冬季
time,时间 space,空间
monday,周一 tuesday,周二 wednesday,周三 thursday,周四 friday,周五 saturday,周六 sunday,周日
red,红色 green,绿色 blue,蓝色 yellow,黄色 black,黑色 white,白色
"""
_SETS = [
    [{stem(word) for word in side.split(",")} for side in line.split()]
    for line in _ALTERNATIVES.strip().splitlines()
]
_NEGATING_PREFIXES = ("un", "in", "im", "ir", "il", "non", "dis", "a", "de", "anti")
_OPPOSED_PREFIXES = (("over", "under"), ("hyper", "hypo"), ("endo", "exo"), ("in", "ex"), ("en", "de"), ("pre", "post"),
                     ("micro", "macro"), ("intra", "inter"), ("up", "down"), ("homo", "hetero"), ("sub", "super"))  # fmt: skip
_OPPOSED_CHARACTERS = "大小 高低 多少 长短 上下 前后 左右 内外 正负 增减 开关 入出 快慢 强弱 冷热 男女 买卖 南北 东西 升降 早晚 新旧 优缺 吸放 顺逆 动静 阴阳 酸碱"
_LIST_WORDS = ("and", "or", "和", "与", "或", "及", "、")
_SOUNDS = str.maketrans("bpfvdtgkqcxszjlrmn", "PPFFTTKKKKSSSSLLMN", "aeiouyhw -.'")


def opposed(a: str, b: str) -> bool:
    """Whether each text takes a different side of some contrast."""
    ours, theirs = _words(a), _words(b)
    for sides in _SETS:
        taken = [
            {n for n, side in enumerate(sides) if _mentions(text, words, side)}
            for text, words in ((a, ours), (b, theirs))
        ]
        if taken[0] - taken[1] and taken[1] - taken[0]:
            return True
    if any(_by_prefix(x, y) or _by_prefix(y, x) for x in ours - theirs for y in theirs - ours):
        return True
    only_ours, only_theirs = set(a) - set(b), set(b) - set(a)
    return any({x, y} & only_ours and {x, y} & only_theirs for x, y in _OPPOSED_CHARACTERS.split())


def takes_a_side(word: str) -> bool:
    """Whether a word narrows a question, as "maximum" or "summer" does."""
    return any(word in side for sides in _SETS for side in sides)


def swapped(a: Sequence[str], b: Sequence[str], shared: set[str]) -> bool:
    """Whether two shared phrases have changed places: each stands among the other's former neighbours."""
    together = {pair for pair in pairwise(a) if set(pair) <= shared} & set(pairwise(b))
    first, second = _phrases(a, together), _phrases(b, together)
    places = {
        p: (first.index(p), second.index(p))
        for p in first
        if p[0] in shared and first.count(p) == second.count(p) == 1
    }

    def fit(i: int, j: int) -> int:
        around = [
            (
                first[i + step : i + step + 1] if i + step >= 0 else [],
                second[j + step : j + step + 1] if j + step >= 0 else [],
            )
            for step in (-2, -1, 1, 2)
        ]
        return sum(x == y and (bool(x) or n in (1, 2)) for n, (x, y) in enumerate(around))

    for (i, j), (k, m) in combinations(places.values(), 2):
        listed = k - i == j - m == 2 and first[i + 1][0] in _LIST_WORDS
        if j > m and not listed and fit(i, m) + fit(k, j) >= max(3, fit(i, j) + fit(k, m) + 2):
            return True
    return False


def _phrases(words: Sequence[str], together: set[tuple[str, str]]) -> list[tuple[str, ...]]:
    phrases: list[tuple[str, ...]] = []
    for word in words:
        if phrases and (phrases[-1][-1], word) in together:
            phrases[-1] += (word,)
        else:
            phrases.append((word,))
    return phrases


def sounds_like(a: str, b: str) -> bool:
    """Whether a Chinese name spells out a foreign one, as 堪培拉 does Canberra, or the reverse."""
    if has_han(a) == has_han(b):
        return False
    spelled = [re.sub(r"[^a-z]", "", anyascii(name).lower()) for name in (a, b)]
    first, second = (_consonants(name) for name in spelled)
    return spelled[0] == spelled[1] or (len(first) >= 3 and first == second)


def _consonants(name: str) -> str:
    name = re.sub("ch|c(?=[ei])", "s", name.replace("ph", "f").replace("ng", "n"))
    return "".join(sound for sound, _ in groupby(name.translate(_SOUNDS)))


def _words(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"[a-z]+", text.lower().replace("non-", "non"))}


def _mentions(text: str, words: set[str], side: set[str]) -> bool:
    return bool(words & side) or any(word in text for word in side if not word.isascii())


def _by_prefix(a: str, b: str) -> bool:
    if len(b) > 3 and any(a == prefix + b for prefix in _NEGATING_PREFIXES):
        return True
    return any(a.startswith(x) and b == y + a[len(x) :] and len(a) > len(x) + 2 for x, y in _OPPOSED_PREFIXES)
