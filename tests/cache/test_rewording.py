"""Which questions count as the same, with the real embedder."""

import pytest

from groundwire.cache import open_cache, rewording
from groundwire.cache.rewording import same_question
from groundwire.errors import ModelError
from groundwire.runtime.events import listening
from groundwire.schemas.settings import Settings


def pairs(text):
    return [tuple(side.strip() for side in line.split("|")) for line in text.strip().splitlines()]


DIFFERENT = pairs("""
    Can dogs eat grapes? | Should dogs eat grapes?
    How do I enable 2FA? | How do I disable 2FA?
    What was Apple's revenue in 2023? | What was Apple's revenue in 2024?
    Flights from Paris to Rome | Flights from Rome to Paris
    Paris to Rome by train | Rome to Paris by train
    cheap flights to paris | cheap flights from paris
    How do I travel to Japan? | How do I travel in Japan?
    Convert 5 miles to km | Convert 5 km to miles
    What is the weather in Austria? | What is the weather in Australia?
    what is the weather in york | what is the weather in new york
    Who is John Adams? | Who is John Adam?
    When was Will Smith born? | When was Smith born?
    Which foods have vitamin A? | Which foods have vitamin C?
    When did World War I end? | When did World War II end?
    How do I sort a list in C++? | How do I sort a list in C#?
    How do I sort a list in C++? | How do I sort a list in C?
    Who founded Microsoft? | When was Microsoft founded?
    Where was Marie Curie born? | When was Marie Curie born?
    Why do cats purr? | How do cats purr?
    Do cats purr? | Why do cats purr?
    Who is the president of France? | Who was the president of France?
    Who owns Instagram? | Who owned Instagram?
    Who is the president of Brazil? | Who is the vice president of Brazil?
    Who is the CEO of General Motors? | Who is the husband of the CEO of General Motors?
    Is coffee good for the heart? | Isn't coffee good for the heart?
    Which countries use the euro? | Which countries don't use the euro?
    Can I enter Canada with a visa? | Can I enter Canada without a visa?
    Is it safe to drink tap water in Lima? | Is it unsafe to drink tap water in Lima?
    What is the best time to visit Rome? | What is the worst time to visit Rome?
    What are common side effects of aspirin? | What are rare side effects of aspirin?
    At what temperature does ethanol boil? | At what temperature does ethanol freeze?
    What does Brazil import from China? | What does Brazil export from China?
    What time is check in at the Ritz hotel? | What time is check out at the Ritz hotel?
    How tall is Everest in feet? | How tall is Everest in metres?
    How long does a 100 MB download take? | How long does a 100 Mb download take?
    Is the Louvre museum open at 9 am? | Is the Louvre museum open at 9 pm?
    What is the weather in Oslo today? | What is the weather in Oslo tomorrow?
    What happened on 3/4/2024? | What happened on 4/3/2024?
    What is -5 squared? | What is 5 squared?
    What is 3.5 times 2? | What is 35 times 2?
    What is 10²? | What is 102?
    What is 5!? | What is 5?
    What is 2 + 2? | What is 2 + 2 + 2?
    What is (2 + 3) * 4? | What is 2 + 3 * 4?
    What is $100 in yen? | What is €100 in yen?
    Is Jupiter bigger than Saturn? | Is Saturn bigger than Jupiter?
    Who killed Hamlet? | Who was killed by Hamlet?
    Who owns Google? | Who does Google own?
    Books by Orwell | Books about Orwell
    Who helped Alice? | Who did Alice help?
    How do I start a Netflix premium subscription? | How do I cancel a Netflix premium subscription?
    What is 2000 divided by 5? | What is 5 divided by 2000?
    What is 2000 - 5? | What is 5 - 2000?
    Is milk chocolate healthy? | Is chocolate milk healthy?
    Who is the king's teacher? | Who is the teacher's king?
    What is the population of Paris? | What is the population density of Paris?
    What is the unemployment rate in Spain? | What is the youth unemployment rate in Spain?
    Who won the Champions League final in 2020? | Who won the Champions League semi final in 2020?
    How many calories are in a can of Coke? | How many calories are in a can of diet Coke?
    what is the price of the iphone 15 pro | what is the price of the iphone 15 pro max
    How much does a Tesla Model 3 cost? | How much does a used Tesla Model 3 cost?
    What is the salary of a nurse in Ohio? | What is the starting salary of a nurse in Ohio?
    What is the GDP of Chile? | What is the real GDP of Chile?
    How good is the Pixel 9 battery? | How good is the Pixel 9 battery life?
    What is the safe daily dose of ibuprofen? | What is the safe daily dose of ibuprofen for cats?
    Who was the king of France? | Who was the greatest king of France?
    What is the Golden Gate Bridge? | What colour is the Golden Gate Bridge?
    Which countries border France and Spain? | Which countries border France or Spain?
    Do I need a visa and a permit or a pass? | Do I need a visa or a permit and a pass?
    Do I need a visa and a permit or a pass? | Do I need a permit and a visa or a pass?
    What does git branch -d do? | What does git branch -D do?
    What does `ls -l` do? | What does `ls -L` do?
    What does %y mean in strftime? | What does %Y mean in strftime?
    What does ?. mean in JavaScript? | What does ?? mean in JavaScript?
    What does :: mean in C++? | What does ; mean in C++?
    What is CO? | What is Co?
    What is .NET? | What is net?
    git branch -d是什么 | git branch -D是什么
    Welche Länder gehören zur EU? | Welche Länder gehören nicht zur EU?
    如何开启双重认证？ | 如何关闭双重认证？
    苹果2023年的收入是多少？ | 苹果2024年的收入是多少？
    从北京到上海的航班 | 从上海到北京的航班
    北京的人口是多少？ | 南京的人口是多少？
    哪些国家使用欧元？ | 哪些国家不使用欧元？
    鲁迅在哪里出生？ | 鲁迅什么时候出生？
    谁打败了拿破仑？ | 拿破仑打败了谁？
    珠峰有多少米？ | 珠峰有多少英尺？
    一美元是多少日元？ | 一日元是多少美元？
    蜂蜜是什么？ | 蜜蜂是什么？
""")

SAME = pairs("""
    What is the capital of France? | what's the capital of france
    WHAT IS THE CAPITAL OF FRANCE | What is the capital of France?
    What is the capital of France? | What is France's capital?
    What is the capital of France? | Please tell me the capital of France.
    What is the capital of France? | Can you tell me what the capital of France is?
    What is the population of Tokyo? | Tokyo population
    How tall is the Eiffel Tower? | What is the height of the Eiffel Tower?
    When did the Tokyo Skytree open? | When was the Tokyo Skytree opened?
    Flights from Paris to Rome | Flights to Rome from Paris
    Why don't penguins fly? | Why do penguins not fly?
    Which countries border France and Spain? | Which countries border Spain and France?
    What does git branch -D do? | what does `git branch -D` do ?
    How To Set Up Git | how to set up git
    What is the length of the bridge? | How long is the bridge?
    What is 1,000 km in miles? | What is 1000 km in miles?
    What is a two-stroke engine? | What is a 2 stroke engine?
    What is COVID-19? | What is Covid 19?
    北京的人口是多少？ | 北京的人口是多少
    北京的人口是多少？ | 请问北京有多少人口?
    如何开启双重认证？ | 怎么打开双重认证
    什么是量子计算？ | 量子计算是什么？
    东京塔有多高？ | 东京塔的高度是多少？
    苹果２０２３年的收入是多少？ | 苹果 2023 年收入是多少
""")

ENTAILED = pairs("""
    What is the population of Tokyo? | How many people live in Tokyo?
    How much does a Tesla Model 3 cost? | What is the price of a Tesla Model 3?
    How do I enable 2FA? | How can I turn on 2FA?
    How do I fix a leaking tap? | What is the best way to repair a leaking tap?
    When did the Tokyo Skytree open? | In what year did the Tokyo Skytree open?
    Which is the best book on chess? | What is a good book on chess?
    What is the best movie of all time? | What is the best movie ever?
""")


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_a_different_question_misses_even_if_the_vectors_were_equal(one, other):
    assert not same_question(one, other, 1)
    assert not same_question(other, one, 1)


def hits_each_way(one, other, snippet, **settings):
    cache = open_cache(Settings(cache="cache.db", **settings))
    cache.store(one, "a", "days", [snippet("证据")])
    cache.store(other, "b", "days", [snippet("证据")])
    found = cache.lookup(other, "a"), cache.lookup(one, "b")
    cache.close()
    return [hit and hit.question for hit in found]


@pytest.mark.parametrize(("one", "other"), SAME)
def test_the_same_words_hit_without_the_entailment_model(one, other, snippet, monkeypatch):
    monkeypatch.delattr(rewording, "Entailment")
    assert hits_each_way(one, other, snippet, verifier="model") == [one, other]


@pytest.mark.slow
@pytest.mark.parametrize(("one", "other"), ENTAILED + DIFFERENT)
def test_entailment_finds_other_words_for_the_same_question(one, other, snippet):
    expected = [one, other] if (one, other) in ENTAILED else [None, None]
    assert hits_each_way(one, other, snippet, verifier="local") == expected


def test_only_a_local_verifier_loads_the_model_and_its_failure_is_a_miss(snippet, monkeypatch):
    def fail():
        raise ModelError("It is not on disk.")

    monkeypatch.setattr(rewording, "Entailment", fail)
    pair, events = ("How do I repair a leaking tap?", "How do I fix a leaking tap?"), []
    with listening(events.append):
        assert hits_each_way(*pair, snippet, model="any", api_key="key") == [None, None]
        assert not [event for event in events if event["type"] == "warning"]
        assert hits_each_way(*pair, snippet, verifier="local") == [None, None]
    assert "not on disk" in events[-1]["message"]


def test_entailment_is_not_trusted_with_a_phrase_that_moves_in_a_long_question(monkeypatch):
    monkeypatch.setattr(rewording, "_entail_each_other", lambda *_: True)
    asked = "Can a tenant end the lease early after a flood ruins the rented flat?"
    changed = "Can a tenant cancel the lease early after a flood ruins the rented flat?"
    moved = "Can a tenant cancel the lease after a flood ruins the rented flat early?"
    assert same_question(asked, changed, 1, by_entailment=True)
    assert not same_question(asked, moved, 1, by_entailment=True)


def test_the_same_words_miss_when_the_embedder_sees_another_meaning():
    assert same_question("What is a bank for?", "What is in a bank?", 0.9)
    assert not same_question("What is a bank for?", "What is in a bank?", 0.7)


@pytest.mark.parametrize("question", ["", "???", "\ud800", "word " * 5000, "\n" * 5000])
def test_an_odd_question_equals_only_itself(question):
    assert same_question(question, question, 1)
    assert not same_question(question, "!", 1)
