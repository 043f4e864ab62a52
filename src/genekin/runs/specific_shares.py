"""What the specific shares of a `compare` run can mean, in the words that its verdict and its page both use."""

_MEANINGS = {
    "mix": "Those are like the real groups in mix and depth, but are one draw, so an excess over them may be chance.",
    "depth": "Those are like the real groups in depth but not in their kinds of {word}, so an excess over them may be "
    "chance or the kinds of {word}, and shows no change of function.",
    "donors": "Those are one draw of whole donors, so an excess over them may be chance, depth or the mix of {word}.",
    "size": "Those cannot be made like the real groups, so an excess over them may be chance, platform, depth or the "
    "mix of {word}.",
}


def meaning_of_shares(match: str, word: str) -> str:
    """Say, after a sentence that names the random groups, what they allow for. `match` is the run's `null_match`."""
    return _MEANINGS[match].format(word=word)
