"""Text that gives no cards: references, exercises, notices."""

import re

_POINTERS = (
    "references?( and notes)?|notes and references|bibliography|works cited|footnotes|citations"
    "|further reading|see also|external links|参考文献|参考资料|参考来源|參考文獻|參考資料|注释|脚注"
    "|延伸阅读|扩展阅读|参见|參見|相关条目|外部链接|外部連結"
)
_OTHERS = (
    "acknowledge?ments?|copyright( notice)?|about the authors?|exercises|review questions|homework"
    "|致谢|鸣谢|版权声明|练习题?|习题|思考题"
)
HEADING = re.compile(rf"[\d.\s一二三四五六七八九十、]*({_POINTERS}|{_OTHERS})[:：]?", re.IGNORECASE)
POINTER_SECTION = re.compile(
    rf"^##+ (?:{_POINTERS})$(?:\n(?: *(?:-|\d+\.) .*|  .*)?$)*+(?=\n#|\Z)", re.I | re.M
)
"""In Markdown, one that holds nothing but a list."""
NOTICE = re.compile(r"©|all rights reserved|^copyright (\(c\) )?\d|版权所有|责任编辑", re.IGNORECASE)
CITING_FOOTNOTE = re.compile(r"\[\^[\w-]+\]:.*(?:https?:|www\.|(?<!\d)(?:1[5-9]|20)\d\d(?!\d))", re.DOTALL)
