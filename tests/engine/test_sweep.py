from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from sketchfit.engine import SVM, LinearRegression, LogisticRegression, NeuralNetwork
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.errors import Cancelled, InputError
from sketchfit.engine.experiments.sweep import Sweep, deal
from sketchfit.engine.experiments.sweep_axes import axis_for, variables
from sketchfit.engine.experiments.sweep_figure import cell_text, sweep_figure
from sketchfit.engine.models.registry import MODELS

MOONS = Recipe(shape="moons", count=100, noise=0.4).generate()
CUBIC = Recipe(shape="polynomial", count=40).generate()


def sweep_of(model, data, folds=5, quick=False, **varied):
    axes = [axis_for(model, data, folds, name, text) for name, text in varied.items()]
    return Sweep(model, data, axes, folds, quick)


def scores(sweep):
    return [cell.validation for cell in sweep.cells.values()]


def test_scaling_and_filling_are_fitted_inside_each_fold():
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    data = Recipe(shape="surface", count=30).generate()
    data = replace(data, x=np.where(np.arange(60).reshape(30, 2) % 7, np.exp(data.x), np.nan))
    expected = []
    for l2 in (0.01, 1):
        referee = make_pipeline(SimpleImputer(), StandardScaler(), Ridge(alpha=24 * l2))
        predicted = cross_val_predict(referee, data.x, data.y, cv=deal(data, 5, 0))
        expected.append(np.sqrt(np.mean((predicted - data.y) ** 2)))
    assert scores(sweep_of(LinearRegression(), data, l2="0.01, 1").run()) == approx(expected)


def test_a_grid_agrees_with_scikit_learn():
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    grid = {"svc__C": [0.1, 10], "svc__gamma": [0.1, 1, 30]}
    referee = GridSearchCV(
        make_pipeline(StandardScaler(), SVC(tol=1e-6)), grid, cv=deal(MOONS, 5, 0)
    )
    referee.fit(MOONS.x, MOONS.y)
    sweep = sweep_of(SVM(tol=1e-6), MOONS, C="0.1,10", gamma="0.1,1,30").run()
    assert scores(sweep) == approx(referee.cv_results_["mean_test_score"])
    assert list(sweep.values_at(sweep.best.place).values()) == list(referee.best_params_.values())


def test_held_out_rows_play_no_part():
    data = CUBIC.hold_out(0.3)
    spoilt = data.change(data.held_out, x=1e6, y=-1e6)
    one, other = (sweep_of(LinearRegression(), d, degree="1..6").run() for d in (data, spoilt))
    assert one.report == other.report
    assert one.values_at(one.best.place) == {"degree": 3}


def test_folds_and_their_opening_rows_share_out_every_class():
    data = replace(MOONS, y=np.repeat([0.0, 1.0], [80, 20]))
    splits = deal(data, 5, seed=3)
    assert sorted(np.concatenate([own for _, own in splits])) == list(range(100))
    for others, own in splits:
        assert sorted([*others, *own]) == list(range(100))
        assert data.y[own].sum() == 4
        assert [data.y[others[:count]].sum() for count in (2, 20, 40)] == [1, 4, 8]


def test_a_learning_curve_closes_the_gap():
    sweep = sweep_of(LinearRegression(degree=3), CUBIC, points="").run()
    assert sweep.axes[0].values[-1] == 32
    first, *_, last = sweep.cells.values()
    assert first.train < last.train < last.validation < first.validation


def test_early_stopping_gets_rows_of_its_own_to_watch():
    network = NeuralNetwork(early_stopping=True, steps=20)
    assert min(scores(sweep_of(network, MOONS, folds=2, layers="4, 4x4").run())) > 0.6


def test_a_cell_that_fails_does_not_end_the_sweep():
    sweep = sweep_of(LinearRegression(), CUBIC, rate="5, 0.1").run()
    assert "diverged" in cell_text(sweep, (0,))
    assert sweep.best.place == (1,)
    with pytest.raises(InputError, match="log"):
        sweep_of(LinearRegression(log_target=True), CUBIC, l2="0, 1").run()


def test_quick_changes_the_solver_only_where_the_answer_is_the_same():
    slow = LogisticRegression(solver="gd", l2=0.1)
    quick = sweep_of(slow, MOONS, quick=True, degree="1, 3").run()
    assert quick.quick
    assert scores(quick) == scores(sweep_of(slow, MOONS, degree="1, 3").run())
    assert {model.solver for model in quick.models.values()} == {"gd"}
    assert not sweep_of(slow, MOONS, quick=True, rate="").quick
    assert not sweep_of(slow.changed(steps=5), MOONS, quick=True, l2="").quick
    assert not sweep_of(NeuralNetwork(solver="gd"), MOONS, quick=True, l2="").quick


def test_a_grid_may_cross_a_setting_with_the_choice_it_depends_on():
    sweep = sweep_of(SVM(), MOONS, kernel="linear, rbf", gamma="0.01, 2").run()
    assert sweep.cells[0, 0].folds == sweep.cells[0, 1].folds
    assert sweep.cells[1, 0].folds != sweep.cells[1, 1].folds


def test_cancelling_keeps_what_was_scored():
    def until_half(share):
        if share > 0.5:
            raise Cancelled

    sweep = sweep_of(LinearRegression(), CUBIC, degree="1..4")
    with pytest.raises(Cancelled):
        sweep.run(until_half)
    assert list(sweep.cells) == [(0,), (1,)]


@pytest.mark.parametrize("kind", MODELS.values())
def test_the_usual_values_of_every_setting_are_valid_and_can_be_typed(kind):
    for name, declared in variables(kind()).items():
        tasks = declared.setting.when.get("task", kind.tasks())
        data = CUBIC if "regression" in tasks else MOONS
        sweep = sweep_of(kind(), data, **{name: ""})
        (axis,) = sweep.axes
        assert 2 <= len(axis.values) <= 20
        again = sweep_of(kind(), data, **{name: ", ".join(axis.texts)})
        assert again.models == sweep.models
        assert sweep_figure(sweep).axes[0].ticks[0] == (0, axis.texts[0])


@pytest.mark.parametrize(
    ("varied", "cause"),
    [
        ({}, "Vary one"),
        ({"C": "1"}, "cannot vary"),
        ({"degree": "1..999999999"}, "1 to 100 values"),
        ({"degree": "5..1"}, "1 to 100 values"),
        ({"degree": "1..40", "seed": "1..40"}, "1,600 combinations"),
        ({"l2": "-1"}, "at least 0"),
        ({"points": "33"}, "from 2 to 32"),
        ({"degree": "2", "harmonics": "2"}, "does not apply"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_fit(varied, cause):
    with pytest.raises(InputError, match=cause):
        sweep_of(LinearRegression(), CUBIC, **varied)
