"""What the methods paragraph says of real ratings. It names only the analyses that were run."""

from feedback_model.analysis.findings import Findings
from feedback_model.report.ratings import wording


def methods_sentences(findings: Findings) -> list[str]:
    ratings = findings.ratings
    if ratings is None:
        return []
    sentences = [f"The data held {wording.what_was_rated(ratings).partition('. They run')[0]}."]
    if len(ratings.comparisons) and ratings.comparisons["p"].notna().any():
        raters = ", with standard errors also clustered by rater (Cameron et al., 2011)" * (ratings.raters > 1)
        sentences.append(f"Systems’ ratings were compared on conversation means with cluster-robust t tests{raters}.")
    if len(ratings.drivers):
        sentences.append(
            f"The rating was regressed on each of {len(ratings.drivers)} standardised measures in turn, adjusting for "
            f"{wording.held_equal(findings, ratings)}. Standard errors were the larger of the classical and the "
            "cluster jackknife estimate (MacKinnon et al., 2023), and the false discovery rate was controlled at 5% "
            "(Benjamini & Hochberg, 1995)."
        )
    if len(ratings.accounts) and ratings.comparisons["verdict"].isin(["higher", "lower"]).any():
        sentences.append("Differences in ratings were decomposed by cue (Gelbach, 2016).")
    if ratings.trees.tried:
        sentences.append("XGBoost was also trained on these ratings, and assessed by grouped cross-validation.")
    return sentences
