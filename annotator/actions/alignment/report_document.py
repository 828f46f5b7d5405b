"""The report as JSON, in the shape that Potato's has."""

from collections.abc import Iterator
from typing import Any, get_args

from sqlite_utils import Database

from annotator.actions.alignment.findings_document import eval_card, findings_figures, position_figures
from annotator.actions.alignment.report import CriterionReport, Report, ReportRequest, read_report
from annotator.actions.alignment.results import VersionResult, version_results
from annotator.actions.project import OpenTask
from annotator.domain.figures import rounded, rounded_ends
from annotator.domain.selection import Selection
from annotator.domain.stats.agreement import Agreement, Estimate
from annotator.domain.stats.alpha import Metric
from annotator.domain.stats.human_agreement import HumanAgreement
from annotator.domain.stats.kappa import band
from annotator.domain.stats.proportion import Proportion
from annotator.domain.trust import Trust
from annotator.files.writing import write_json
from annotator.store.listing import Listed, Listing

_STABLE_WITHIN = 0.02
_SPARK_WIDTH, _SPARK_HEIGHT, _SPARK_MARGIN = 220, 40, 4


def report_json(task: OpenTask, request: ReportRequest) -> Iterator[bytes]:
    """Checks the request at once, and reads the disagreements as they are asked for."""
    return task.store.stream(lambda db: write_json(_document(db, read_report(db, task, request, in_full=True))))


def versions_document(task: OpenTask) -> dict[str, Any]:
    results = (result for criterion in task.config.criteria for result in version_results(task, criterion, None))
    return {"prompt_versions": list(map(_version, sorted(results, key=lambda result: result.version.id)))}


def _document(db: Database, report: Report) -> dict[str, Any]:
    history = sorted(
        (result for part in report.criteria for result in part.history), key=lambda result: result.version.id
    )
    trends = {part.criterion.name: trend for part in report.criteria if (trend := _trend(part))}
    return {
        "prompt_version": report.version.key if report.version else None,
        "prompt_version_by_schema": {
            part.criterion.name: part.version.key if part.version else None for part in report.criteria
        },
        "per_schema": {part.criterion.name: _criterion(db, part) for part in report.criteria},
        "prompt_versions": map(_version, history),
        "kappa_trend": max(trends.values(), key=lambda trend: len(trend["series"]), default=None),
        "kappa_trends": trends,
        "eval_cards": {
            part.criterion.name: eval_card(part, part.findings) for part in report.criteria if part.findings
        },
    }


def agreement_figures(agreement: Agreement) -> dict[str, Any]:
    kappa, interval = agreement.kappa(), agreement.interval
    return {
        "kappa": rounded(kappa),
        "interpretation": band(kappa) if kappa is not None else "n/a" if agreement.n else "no overlap",
        "kappa_linear": rounded(agreement.kappa("linear")),
        "kappa_quadratic": rounded(agreement.kappa("quadratic")),
        "kappa_interval": rounded_ends(interval),
        "interval_of": agreement.criterion.kappa_key,
        "headline": {
            "name": agreement.name,
            "value": rounded(agreement.lead),
            "interval": rounded_ends(interval),
            "conclusion": agreement.conclusion,
        },
        "agreement_rate": rounded(agreement.rate),
        "n": agreement.n,
        "basis": agreement.basis,
        "note": agreement.note,
    }


def human_figures(humans: HumanAgreement) -> dict[str, Any]:
    metrics = get_args(Metric) if humans.criterion.ordered else (humans.metric,)
    return {
        **_estimate("human_alpha", humans.alpha),
        "human_alpha_by_metric": {metric: rounded(humans.coincidences.alpha(metric)) for metric in metrics},
        **_estimate("human_ceiling", humans.ceiling),
    }


def _estimate(name: str, estimate: Estimate | None) -> dict[str, Any]:
    value, interval, n = estimate or (None, None, 0)
    return {name: rounded(value), f"{name}_interval": rounded_ends(interval), f"{name}_n": n}


def _share(name: str, found: Proportion) -> dict[str, Any]:
    return {name: rounded(found.share, 4), f"{name}_interval": rounded_ends(found.interval), f"{name}_n": found.n}


def _answer(trust: Trust) -> dict[str, Any]:
    return {
        "headline": trust.headline,
        **vars(trust.decision),
        "min_kappa": trust.mark,
        "uses": trust.uses,
        "concerns": trust.concerns,
        "next_steps": [step.words for step in trust.steps],
    }


def _criterion(db: Database, part: CriterionReport) -> dict[str, Any]:
    agreement, version, labels = part.agreement, part.version, part.criterion.labels

    def rows(selection: Selection) -> Iterator[Listed]:
        return Listing(db, part.pairing, selection).rows()

    return {
        "answer": _answer(part.trust),
        **agreement_figures(agreement),
        "ac1": rounded(agreement.ac1),
        "skewed": agreement.is_skewed,
        "by_label": {
            label: _share("precision", precision) | _share("recall", recall)
            for label, precision, recall in agreement.by_label
        },
        **(findings_figures(part.findings) if part.findings else {}),
        "holdout": part.holdout and part.holdout.document(),
        "corrected": part.corrected,
        "prompt_version": version.key if version else None,
        "model": version.judge if version else None,
        "confidence_kind": version.recipe.confidence_kind if version and part.has_confidence else None,
        "position": part.position and position_figures(part.position),
        "failed": part.failed,
        "ties": part.ties,
        **human_figures(part.humans),
        "random_sample": part.sample_remark is None,
        "picked": part.picked,
        "unpaired": part.standing.unjudged + part.standing.unlabelled,
        "examples": part.examples,
        "stale_labels": part.stale_labels,
        "stale_verdicts": part.stale_verdicts,
        "unknown_labels": part.unknown_labels,
        "remarks": part.remarks,
        "other_basis": agreement_figures(part.other_basis) if part.other_basis and part.other_basis.n else None,
        "confusion": {
            gold: {judged: count for judged, count in zip(labels, row, strict=True) if count}
            for gold, row in zip(labels, agreement.table, strict=True)
            if any(row)
        },
        "disagreements": (
            {
                "instance_id": row.item_key,
                "human_label": row.gold,
                "judge_label": row.verdict.label,
                "judge_confidence": row.verdict.confidence,
                "reasoning": row.verdict.reasoning,
                **({"corrected_label": row.correction} if row.correction else {}),
                **({"tag": row.tag} if row.tag else {}),
            }
            for row in rows(Selection())
        ),
        "failures": (
            {"instance_id": row.item_key, "error": row.verdict.error, "raw": row.verdict.raw}
            for row in rows(Selection(show="failures"))
        ),
    }


def _version(result: VersionResult) -> dict[str, Any]:
    version = result.version
    figures = agreement_figures(result.agreement)
    return {
        "prompt_version": version.key,
        "number": version.number,
        "name": version.given_name or None,
        "about": version.about or None,
        "current": result.is_current,
        "schemas": [version.recipe.criterion],
        "n_predictions": result.verdicts,
        "mean_kappa": figures["kappa"],
        "kappa_by_schema": {version.recipe.criterion: figures["kappa"]},
        **figures,
        "failed": result.failed,
        "model": version.judge,
        "rubric": version.recipe.rubric or None,
        "mode": version.recipe.mode,
        "samples": version.recipe.calls_a_verdict,
        "usage": result.spent and result.spent.document(),
        "examples": [example.item_key for example in version.recipe.examples],
        "cost_usd_per_1000": rounded(result.cost_of_a_thousand, 6),
        "seconds_per_call": rounded(result.seconds),
        "created_at": version.created_at,
    }


def _trend(part: CriterionReport) -> dict[str, Any] | None:
    series = [kappa for result in part.history if (kappa := rounded(result.agreement.kappa())) is not None]
    if len(series) < 2:
        return None
    delta = round(series[-1] - series[0], 3)
    step = (_SPARK_WIDTH - 2 * _SPARK_MARGIN) / (len(series) - 1)
    height = _SPARK_HEIGHT - 2 * _SPARK_MARGIN
    points = [
        (f"{_SPARK_MARGIN + index * step:.1f}", f"{_SPARK_MARGIN + (1 - max(kappa, 0)) * height:.1f}")
        for index, kappa in enumerate(series)
    ]
    return {
        "schema": part.criterion.name,
        "series": series,
        "first": series[0],
        "last": series[-1],
        "delta": delta,
        "direction": "stable" if abs(delta) <= _STABLE_WITHIN else "improving" if delta > 0 else "declining",
        "points": " ".join(map(",".join, points)),
        "last_x": points[-1][0],
        "last_y": points[-1][1],
        "width": _SPARK_WIDTH,
        "height": _SPARK_HEIGHT,
    }
