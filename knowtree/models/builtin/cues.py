"""The phrases by which a sentence shows that it leans on its context, or defines a term."""

import re
from dataclasses import dataclass

from knowtree.shared.text import HAN

_NEVER = "(?!)"


def _any(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives) or _NEVER, re.IGNORECASE)


@dataclass(frozen=True)
class Cues:
    leaning: re.Pattern[str]
    """The sentence means little, or something else, away from its neighbours."""
    opener: re.Pattern[str] = _any()
    """A link to the sentence before, which can be left out."""
    consequence: re.Pattern[str] = _any()
    """An opener after which the rest may hold only under an earlier condition."""
    narration: re.Pattern[str] = _any()
    """The author speaks of the text, the code or an invented example, not of the subject."""
    chatty: re.Pattern[str] = _any()
    """Less likely to state a fact worth keeping."""
    aside: re.Pattern[str] = _any()
    """Where a complete statement may end although its sentence goes on."""
    unfinished: re.Pattern[str] = _any()
    """The text before an aside is no statement by itself."""
    example: re.Pattern[str] = _any()
    """The sentences after it in its paragraph are probably about one case or one picture."""
    naming: re.Pattern[str] = _any()
    """Ends just before a term that the sentence introduces."""
    explaining: re.Pattern[str] = _any()
    """Ends just before a purpose, a reason or a list of parts."""
    equating: re.Pattern[str] = _any()
    """Runs from the start of a clause, over a subject that picks out one thing, to where that thing is named."""
    predicate: re.Pattern[str] = _any()
    """Has the group `subject`, and ends just before what the subject does."""
    definition: re.Pattern[str] = _any()
    """Has the groups `term`, `verb` and `meaning`."""
    question: str = ""


ENGLISH = Cues(
    opener=_any(
        r"^(?:however|moreover|besides|even worse|informally|furthermore|additionally|in addition|in fact|indeed|of course|fortunately"
        r"|unfortunately|finally|lastly|also|nonetheless|nevertheless|still|likewise|similarly|in particular"
        r"|(?:more )?(?:specifically|formally|generally|importantly)|notably|interestingly|in short|in summary"
        r"|to (?:recap|summarize|sum up|be clear|begin|start)|most importantly|strictly speaking|as a side note|note, though|first|second|third|after all|naturally|clearly|as such"
        r"|by contrast|in contrast|on the (?:one|other) hand|meanwhile|at the same time|last but not least"
        r"|as (?:\w+ ){1,2}(?:earlier|before|above|previously)|as (?:we|you|can) (?:\w+ ){0,2}\w+),\s+",
        r"^(?:but|and|yet)\s+",
        r"^(?:also )?(?:note|notice|recall|remember|observe|keep in mind|it turns out|note, though,) that,?\s+",
    ),
    consequence=_any(
        r"^(?:thus|hence|therefore|consequently|as a result|accordingly|so(?! far| that| long)),?\s+",
        r"^(?:in other words|that is|put (?:differently|simply)|by design),\s+|^it follows that ",
    ),
    leaning=_any(
        r"^(?:then|next|now|here|there(?! (?:is|are|exists?|was|were))|instead(?! of)|rather(?! than)|otherwise|again|later"
        r"|afterwards?|soon|or|for (?:example|instance)|e\.g|i\.e|also|both (?!.{1,60} and )|similar|assuming|following|the resulting|in the (?:first|second|end)|(?:one|two) (?:idea|problem|way|reason)(?= is| arises)|according(?= to [^,]*, we)|each (?:is|was|has)"
        r"|others?|another|the (?:other|rest|same|result|reason|answer|idea|latter|former|first|second|last|only)"
        r"|one (?:such|of them)|that|same|neither|either|(?:some|many|most|all) (?:are|were|have)|doing so|where|which)\b",
        r"\b(?:this|these|those(?! (?:who|that|of|in|with|which)\b)|such(?! (?:as|that)\b)|here|the (?:former|latter)"
        r"|aforementioned|(?:previous|preceding|next|last) (?:section|chapter|example|paragraph|step|equation|result)s?|earlier(?! than)|as before|so far|said(?= \w+s\b)|the (?:said|shaded|shown|\w+-(?:left|right))|(?:of|for|in|at|by|all|from|after|with) that(?! of\b)"
        r"|the following(?!(?: \w+){0,2}:? \$)|the same (?:year|day|time)|too(?=\W*$)|as well(?=\W*$))\b",
        r"(?:^|, )the (?:method|algorithm|function|model|language|approach|technique|process|system|problem|solution|error|study|team|authors?)"
        r"(?:,| (?:is|was|has|had|can|will|\w+[^s]s|\w+ed)\b)",
        r"\b(?:above|below)\b(?! (?:the|an?|its|sea|zero|freezing|about)\b| [\d$-])",
        r"\b(?:fig(?:ure)?s?|tables?|sections?|chapters?|equations?|eqs?|appendix|pages?|lines?(?= \d+ (?:of|in))|listing)\.? ?\(?[\dA-Z]\d*\b(?<![a-z])",
    ),
    narration=_any(
        r"^(?:let|let's|let’s|suppose|assume|imagine|consider|say|see|try|think|look|please|click|recall|welcome|denote)\b",
        r"\b(?:let's|let’s|let us|suppose|imagine|(?:we|you|I)(?:'ll|’ll| will| shall| now| have (?:just|already|seen|\w+ed)| just| begin| start"
        r"| first| then| next| saw| are (?:now|ready|going)| can (?:now|see|also))|now that|our (?:example|case|\w+ing example)"
        r"|for (?:now|simplicity|brevity|convenience)|later on|the reader|in the (?:next|last|rest|exercises?)|thanks? to (?-i:[A-Z]))\b",
        r"\b(?:we|I) (?:\w+ly )?(?:implement|plot|introduce|discuss|describe|present|show|illustrate|explain|cover|define|import|"
        r"visualize|print|test|run|create|construct|initialize|invoke|pass|leave|recommend|review|return to|turn|focus|consider|pick|instantiate|set|\w+ed)\b",
        r"\b(?:to be discussed|sticking with|come up with|it is worth|running example)\b|, (?:consider|suppose|imagine)\b",
        r"(?-i:\bI\b(?<!War I)(?<![a-z] I)|\b(?:me|my)\b)",
    ),
    chatty=_any(
        r"\b(?:we|our|us|you|your|might|perhaps|maybe|probably|really|quite|pretty|a bit|seems?|just|actually|things?|something|also|even)\b"
    ),
    aside=_any(
        r";\s",
        r":\s",
        r",\s(?=(?:and (?:this|these|it|they|we)|as (?:shown|described|we|in|illustrated|discussed)|which (?:we|is why)|see)\b)",
    ),
    unfinished=_any(
        r"^(?:if|when|while|although|though|since|because|given|to|for|in|as|with)\b[^,]*$",
        r"\b(?:is|are|as|be|by|to|via|get|have|that|include|includes)$|\bfollow(?:s|ing)\b",
        r"\b(?:two|three|four|five|several|some|few|many) (?:\w+ )?\w+s$",
    ),
    example=_any(
        r"\b(?:suppose|imagine|assume|consider|let's|let’s|say that|for (?:example|instance)|(?:an|this|following) example|fig(?:ure)?\b)|ref:`fig"
    ),
    naming=_any(
        r"\b(?:called|termed|named|dubbed|known as|referred to as|(?:we call|calling) (?:this|these) \w+)\s*(?:(?:an?|the) )?[\"“]?$"
    ),
    explaining=_any(
        r"\b(?:because(?! of)|(?:goal|purpose|aim|idea|role|objective|job|task|strategy)\b[^,;]{0,50} is to|in order to|so that"
        r"|(?:is|are) (?:\w+ly |often )?used (?:to|for)|consists? of|(?:is|are) (?:composed|made(?: up)?) of|means that|states that|assumes that"
        r"|(?:is|are) (?:caused by|equivalent to|responsible for)|due to|(?:reason|advantage|benefit|drawback)\b[^,;]{0,50} is that"
        r"|(?:method|technique|tool|way|choice) (?:for|of)(?= \w+ing\b[^,]*$)(?!.* is )|leads? to|corresponds? to|depends? on|requires?(?! that| us)) "
    ),
    equating=_any(
        r"(?:^|^[^,]{3,40}, )(?:the|one|a common) (?:(?!that|which|who|when|if|and)[\w$'’-]+ ){2,12}(?:is|are|was|were) (?=(?:an?|the|to|using) |(?-i:[A-Z]))"
    ),
    definition=re.compile(
        r"(?:In [a-z ]{3,30}, )?(?P<term>(?:[\w$\\{}^-]+ ){0,4}[\w$\\{}^-]+)(?: \([^()]{1,90}\))?,? "
        r"(?P<verb>is defined as|are defined as|refers? to|means(?! that)|is(?= an? | the )|are(?= the | \w+s (?:that|which|of|in)\b)) (?P<meaning>.+)"
    ),
    question="What {verb} {term}?",
)

CHINESE = Cues(
    opener=_any(
        r"^(?:但是|然而|不过|此外|另外|而且|并且|同时|事实上|实际上|当然|幸运的是|不幸的是|总之|总的来说|简而言之|具体来说|具体而言"
        r"|类似地|同样地?|相反|另一方面|一方面|与此同时|首先|其次|最后|值得注意的是|需要注意的是|请?注意|请记住|请谨记|回想一下|严格来说|通俗地说|简单[地的来]说|需要说明的是|更重要的是)[，,：:]\s*",
        r"^(?:但是?|然而|而且?|并且|请?注意(?![力事]))(?![是且])",
        r"^第[一二三四五六七八九十百千零\d]+条\s+",
        r"^[（(]\w{1,2}[)）]\s*",
    ),
    consequence=_any(r"^(?:因此|所以|于是|因而|从而|也就是说|换句话说|换言之|即(?![使便]))[，,]?\s*"),
    leaning=_any(
        r"^(?:然后|接着|接下来|现在|随后|之后|后来|否则|例如|比如|譬如|或者?|那么?|其|另|同样|也|还|又|再|则|二者|两者|前者|后者|当时|同年|次年|结果|为此|答案|原因|图注|注[：:])",
        r"这|此(?!外)|(?<![应活])该|那[些个种样时里]|上述|前述|前者|后者|上面|下面|前面|后面|上文|下文|以上(?=[^\d，。的])(?<![\d岁年个级米天倍%]以上)|(?<![\d岁度米])以下(?![^，。]{0,4}[：:]? ?\$)|下列"
        r"|如下(?![^，。]{0,4}[：:]? ?\$)|所示|如前|之前(?<![在].{2}之前)的|刚才|前款|[图表式] ?[\d(（]|第.{1,3}[章节]|本[章节书文例]|[上下前]一?[章节式]|的另一|唯一的变化|相应的",
    ),
    narration=_any(
        r"^(?:假设|假如|假定|设|令|考虑|想象|试|请参|参见|详见|回顾|回想|给定)",
        r"让我们|我们(?:将|先|再|来|现在|已经|首先|接|看到|可以看|举|实现|定义|绘制|介绍|讨论|构[造建]|创建|初始化|演示|描述|曾|只是|鼓励|在.{0,12}(?:介绍|讨论))"
        r"|直观|画出|看看|看到|稍后|章节|读者|代码|举个|例子|为了?(?:简单|方便|说明|演示|便于)|目前为止|我(?![们国])",
    ),
    chatty=_any("我们|你|您|也许|或许|似乎|可能|有点|一些|东西|事情|也|还|很"),
    aside=_any("[；;]", "[：:]", r"，(?=这|它|该|如 ?[:图下]|其中|例如|比如|此时|我们将|详见)"),
    unfinished=_any(
        r"^(?:如果|若|当|虽然|尽管|即使|由于|因为|为了|对于|在|无论|只要|通过|根据|随着|与|给定)[^，]*$",
        r"(?:是|为|如下|包括|有|时|后|中|来说|而言|说|道|认为|指出|表示|得到|得出|给出|执行|成)$|如下|以下",
        r"[两二三四五几多][个种类项点步][^，]{0,6}$",
    ),
    example=_any("假设|假如|想象|例如|比如|例子|为例|如图|ref:`fig"),
    naming=_any(r"(?:称[之其]?为|描述为|称作|叫作|叫做|名为|简称为?|又称|也称|俗称|命名为)[“「\"]?$"),
    explaining=_any(
        r"(?:目标|目的|作用|特点|原因|原理|思想|想法|好处|优点|缺点|关键|区别|功能|任务|方法)(?:就?是|在于)[：:]?|是因为|，因为|(?<!不)意味着|(?<![应适作使])用[于来]|取决于|等价于|包括[了：:]?|分为"
    ),
    equating=_any(
        r"(?:^|，)[^，是]{2,20}的[^，是不也都还才成作因]{2,8}(?:是|为(?!了))(?![否，]|.*的。|.*一[种个])"
    ),
    predicate=_any(
        r"(?P<subject>[^，（]{2,12}?)(?:（[^（）]*）)?(?:通常|主要|一般)?(?:可以(?!追)|能够|涉及|决定了|表示|仅在|使(?![用得])|会)"
    ),
    definition=re.compile(
        rf"(?:在[^，]{{2,12}}[中里]，)?(?:所谓)?(?P<term>[{HAN}A-Za-z\d -]{{2,14}}?)(?:（[^（）]{{1,80}}）)?，?(?<!以来)(?<!一直)"
        r"(?P<verb>是指|指的是|被?定义为|就?是(?=一[种个类门]|[^，]+的(?:一[种个类门][^，]{1,8}|过程|方法|技术|现象|算法|函数)。))(?P<meaning>.+)"
    ),
    question="什么是{term}？",
)


def _european(leaning: str, copula: str, question: str) -> Cues:
    definition = rf"(?P<term>(?:[\w'’-]+ ){{0,3}}[\w'’-]+)(?: \([^()]{{1,90}}\))? {copula} (?P<meaning>.+)"
    return Cues(_any(leaning), aside=_any(r";\s"), definition=re.compile(definition), question=question)


CUES = {
    "en": ENGLISH,
    "zh": CHINESE,
    "de": _european(
        r"^(?:er|sie|es|sein\w*|ihr\w*|da\w+|das (?:ist|war)|dann|dort|hier|so|auch)\b|\b(?:dies\w*|jene\w*|solche\w*|er|ihn|ihm)\b",
        "(?P<verb>ist|sind)(?= eine? )",
        "Was {verb} {term}?",
    ),
    "fr": _european(
        r"^(?:ils?|elles?|son|sa|ses|leurs?|c['’]|puis|ensuite)\b|\b(?:ce|cet|cette|ces|cela|ceci|celui|celle)\b",
        "(?P<verb>est|désigne)(?= une? )",
        "Que désigne « {term} » ?",
    ),
    "es": _european(
        r"^(?:él|ella|ellos|ellas|sus?|luego|entonces)\b|\b(?:est[eao]s?|es[eao]s?|ello|dich[oa]s?)\b(?<!\bes)",
        "(?P<verb>es|son)(?= una? )",
        "¿Qué {verb} {term}?",
    ),
    "": Cues(_any(), aside=_any(r";\s")),
}
