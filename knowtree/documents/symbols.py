"""Word writes the signs of its Symbol and Wingdings fonts as private characters, in its PDFs too."""

PRIVATE = 0xF000

_SYMBOL = dict(
    zip("ABDFGLPQSWabcdefghlmnpqrstw£³±´°¥¹»®¬¸Ö·-", "ΑΒΔΦΓΛΠΘΣΩαβχδεφγηλμνπθρστω≤≥±×°∞≠≈→←÷√•−", strict=True)
) | {sign: sign for sign in "0123456789+=<>()[]%/.,:;~"}
SYMBOL = {PRIVATE + ord(key): sign for key, sign in _SYMBOL.items()}
BULLETS = dict.fromkeys((PRIVATE + ord(key) for key in "·§¨lnuvØü"), "•")
