import pytest

from council_core.knowledge import Knowledge
from tests.support.embedders import needs_embedding_model
from tests.support.shared import SHARED, needs_shared

pytestmark = needs_embedding_model


@pytest.fixture
async def knowledge(db):
    async with Knowledge(db) as knowledge:
        yield knowledge


async def test_a_question_needs_no_word_of_its_answer(handbook):
    texts = ["Salaries arrive monthly.", "Dogs are welcome at the office.", "Flights are economy."]
    for number, text in enumerate(texts):
        await handbook.add(f"{number}.md", text)

    assert await handbook.best("May I bring my puppy?") == "1.md"
    assert await handbook.best("Can I book business class on a plane?") == "2.md"


@needs_shared
async def test_a_conversation_about_a_real_handbook(handbook):
    for page in (SHARED / "data" / "handbook").glob("[cu]*.md"):
        await handbook.add(page.name, page.read_text(encoding="utf-8"))
    stipend = "How much is the technology stipend for US employees?"

    assert await handbook.best(stipend) == "us-tech-stipend.md"
    assert await handbook.best("And for Canada?", earlier=[stipend]) == "canada-tech-stipend.md"
    assert await handbook.best("When is overtime paid?", earlier=[stipend]) == "us-compensation.md"
