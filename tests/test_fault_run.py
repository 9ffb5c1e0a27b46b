import signal

from tests.support.databases import on_both_databases
from tests.support.faults import FaultRun


@on_both_databases
async def test_each_question_is_answered_once_and_billed_exactly_through_faults_and_a_kill(
    tmp_path, database_url
):
    run = FaultRun(tmp_path, database_url, questions=16, blows=[signal.SIGKILL], seed=1)
    outcome = await run.run(seconds_between_questions=0.1, patience=80)

    assert outcome.violations == []
    assert outcome.counts["answered"] >= 12
    assert outcome.counts["provider faults"]
    assert outcome.counts["Slack faults"]
