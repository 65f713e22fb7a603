import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from sketchfit.engine.examples import examples
from sketchfit.engine.training.run import Run
from sketchfit.ui.dialogs.gallery import Gallery
from sketchfit.ui.theme import theme


@pytest.fixture
def gallery(qtbot, monkeypatch):
    theme()
    monkeypatch.setattr(Run, "__init__", lambda *_: pytest.fail("The gallery trained a model."))
    qtbot.addWidget(window := QWidget())
    gallery = Gallery(window)
    gallery.show()
    qtbot.waitExposed(gallery)
    yield gallery


def test_every_example_has_a_card_with_its_own_picture(gallery):
    assert {card.example.name for card in gallery.cards} == examples().keys()
    tops = [card.grab().toImage().copy(0, 0, 190, 80) for card in gallery.cards if card.picture]
    assert len({bytes(top.constBits()) for top in tops}) == len(examples()) - 2


def test_a_click_or_enter_chooses_and_closes(gallery, qtbot):
    chosen = []
    gallery.chosen.connect(chosen.append)
    qtbot.mouseClick(gallery.cards[2], Qt.MouseButton.LeftButton)
    assert not gallery.isVisible()
    gallery.show()
    qtbot.keyClick(gallery.cards[5], Qt.Key.Key_Return)
    assert chosen == [gallery.cards[i].example.name for i in (2, 5)]


@pytest.mark.parametrize("width", [450, 1300, 700])
def test_cards_fit_the_width(gallery, qtbot, width):
    gallery.resize(width, 500)
    card = gallery.cards[0].width()
    qtbot.waitUntil(
        lambda: 0 < width - max(c.geometry().right() for c in gallery.cards) < card + 40
    )
