"""The pinned files of the real corpora and of the tagger."""

from textgen_bench import Download

_TEXYGEN = (
    "https://raw.githubusercontent.com/geek-ai/Texygen/3104e22ac75f3cc2070da2bf5e2da6d2bef149ad"
)
_CRANFIELD = (
    "https://raw.githubusercontent.com/nating/lucene-search-engine/"
    "c9f45209489f56f0a102fcdc0daa3cfe0d91f7f7/cran"
)

COCO_TRAIN = Download(
    path="coco/image_coco.txt",
    url=f"{_TEXYGEN}/data/image_coco.txt",
    sha256="2c0fd1f0f43aac6a9dc3926a535516ccf395de535e15ac1fd17cd569420736f5",
)
COCO_TEST = Download(
    path="coco/test_coco.txt",
    url=f"{_TEXYGEN}/data/testdata/test_coco.txt",
    sha256="72e25c9fb4d2cd43182ac602c92f6ffc377762147f9709572943b0b09174bcae",
)
CRANFIELD_DOCUMENTS = Download(
    path="cranfield/cran.all.1400",
    url=f"{_CRANFIELD}/cran.all.1400",
    sha256="b234544b6ceccd131520df4a3cb6d42aee6576eb577933d047e722bbfe7b0b09",
)
CRANFIELD_QUERIES = Download(
    path="cranfield/cran.qry",
    url=f"{_CRANFIELD}/cran.qry",
    sha256="99578ceb88941ef89c14faf7c63c23776a376d8fba319b990f01d0c601d8b03f",
)
CRANFIELD_JUDGMENTS = Download(
    path="cranfield/cranqrel",
    url=f"{_CRANFIELD}/cranqrel",
    sha256="92e54b58dac0b980152178f350d892fae66c8a239b8a11715b835fb8d2f6bc0e",
)

TAGGER_PACKAGE = "en_core_web_sm"
TAGGER = Download(
    path="spacy/en_core_web_sm-3.8.0",
    url="https://github.com/explosion/spacy-models/releases/download/"
    "en_core_web_sm-3.8.0/en_core_web_sm-3.8.0-py3-none-any.whl",
    sha256="1932429db727d4bff3deed6b34cfc05df17794f4a52eeb26cf8928f7c1a0fb85",
    folder_in_zip="en_core_web_sm/en_core_web_sm-3.8.0",
)

NEWS_TRAIN = Download(
    path="emnlp-news/emnlp_news.txt",
    url=f"{_TEXYGEN}/data/emnlp_news.txt",
    git_blob_sha1="538653e5f946b6f76e2b729c5aaa7507152354a3",
)
NEWS_TEST = Download(
    path="emnlp-news/test_emnlp.txt",
    url=f"{_TEXYGEN}/data/testdata/test_emnlp.txt",
    sha256="03c646d08f766f4140443db4419b1f0ee292bc0db514208873e9f2e166b95bd2",
)
NEWS_VALID = Download(
    path="emnlp-news/valid.txt",
    url="https://raw.githubusercontent.com/pclucas14/GansFallingShort/"
    "e6be915b1aed7843d83f7d543bfb8de9f3d3461f/real_data_experiments/data/news/valid.txt",
    sha256="e66a6fdd1f6cb15cb8f851051e5c49062270e0de1e69213289ce50b88a1d7281",
)

_ESNLI = (
    "https://raw.githubusercontent.com/OanaMariaCamburu/e-SNLI/"
    "7b585a3f077fdea899780eb0473940522ae44a2e/dataset/eSNLI"
)
_SNLI = (
    "https://raw.githubusercontent.com/HareeshBahuleyan/probabilistic_nlg/"
    "4a7b70f9ba2fb9a658d11c4d754e6b38972264e2/snli/data"
)
_PAIRS = (
    "https://raw.githubusercontent.com/HareeshBahuleyan/tf-var-attention/"
    "6edb8956b213049e2b07f8384f7f450b42f432a6/data"
)

SNLI_ALL = Download(
    path="snli/snli_sentences_all.txt",
    url=f"{_SNLI}/snli_sentences_all.txt",
    git_blob_sha1="59e2f4ec5175cbc49d5e38f30ef7776b09a4846f",
)
SNLI_PARTS = [
    Download(
        path="snli/s1.dev",
        url=f"{_ESNLI}/s1.dev",
        sha256="28a398b5478b10b4b851d4bb5b2e5767171519add6586015ed50b9436df11d00",
    ),
    Download(
        path="snli/s1.test",
        url=f"{_ESNLI}/s1.test",
        sha256="62cb8107dc3c56a4376e5e521842be24e0d61c92c346b94917da2bbf2a47d8be",
    ),
    Download(
        path="snli/s2.dev",
        url=f"{_ESNLI}/s2.dev",
        sha256="a8c59709630b64ba103f7784c0cb7104a6baf23234562487264d9634714f5d2b",
    ),
    Download(
        path="snli/s2.test",
        url=f"{_ESNLI}/s2.test",
        sha256="1174f3ad30a3c30fc0f9eeffc1b3b6a79e0514026c5a658968a8e2a324b311a1",
    ),
    Download(
        path="snli/snli_sentences_1000.txt",
        url=f"{_SNLI}/snli_sentences_1000.txt",
        sha256="1cdb9210f40091b9dcdde702bc63ea0993a444828a29e0a47d50319f6363e9a9",
    ),
]

SQUAD_TRAIN = Download(
    path="squad-qg/df_qgen_train.csv",
    url=f"{_PAIRS}/df_qgen_train.csv",
    git_blob_sha1="bda5ddd916da0a4310f4c43aca02156409a92457",
)
SQUAD_VALID = Download(
    path="squad-qg/df_qgen_val.csv",
    url=f"{_PAIRS}/df_qgen_val.csv",
    sha256="5dbe079a958b82baba6e768ebdf3c7d8c4d54f5246f9fdb783d903952a75e10d",
)
SQUAD_TEST = Download(
    path="squad-qg/df_qgen_test.csv",
    url=f"{_PAIRS}/df_qgen_test.csv",
    sha256="a7a7570d93a26d167a4f51ae126ee6de6095ee7a8a33401c0f18fdc78cedb050",
)
CORNELL_TRAIN = Download(
    path="cornell/df_dialogue_train.csv",
    url=f"{_PAIRS}/df_dialogue_train.csv",
    git_blob_sha1="1c7447944639d7dfb41b569f51b806c1e58d07d0",
)
CORNELL_VALID = Download(
    path="cornell/df_dialogue_val.csv",
    url=f"{_PAIRS}/df_dialogue_val.csv",
    sha256="bb8f0d75b426b07bcdbabbe9e646d959a9b8f372452381c7e693f620a1d2ddda",
)
CORNELL_TEST = Download(
    path="cornell/df_dialogue_test.csv",
    url=f"{_PAIRS}/df_dialogue_test.csv",
    sha256="83cae8a2d74dd0adddb113bf84ee16b2de83afb3a3fc890c78f31c1921455f4d",
)

PTB = Download(
    path="ptb/ptb.zip",
    url="https://raw.githubusercontent.com/jiacheng-xu/vmf_vae_nlp/"
    "6459c62c3e6003187d88e5907a2b6e20cf915892/data/ptb.zip",
    sha256="4b04b3676096642c3c3f3597d099dc9365afa57ef95b5f99f2a390dbb309a655",
)
POEMS = Download(
    path="chinese-poems/shi.txt",
    url=f"{_TEXYGEN}/data/shi.txt",
    sha256="ac03c5fbb07776f0e43cb1ccfc74732f5313ab3d832df81c8e0db327df35e666",
)

_MULTI30K = (
    "https://raw.githubusercontent.com/multi30k/dataset/"
    "a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw"
)

MULTI30K_TRAIN = Download(
    path="multi30k/train.de.gz",
    url=f"{_MULTI30K}/train.de.gz",
    sha256="726e39b2fa9eb9ffb6dc763fb35a179f80fae06ffc5d28b6ace5faa883de28a6",
)
MULTI30K_VALID = Download(
    path="multi30k/val.de.gz",
    url=f"{_MULTI30K}/val.de.gz",
    sha256="f0cba2f995189cf5770f29a8a9a537a3ad3f51657ad873405082ff6863a5e75a",
)
MULTI30K_TEST = Download(
    path="multi30k/test_2016_flickr.de.gz",
    url=f"{_MULTI30K}/test_2016_flickr.de.gz",
    sha256="9204244e408ccb38d2a55cfcd344df15005fc42a07a6e55ca6c52b6ababb8cc8",
)

_BANKING = (
    "https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/"
    "57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data"
)

BANKING_TRAIN = Download(
    path="banking77/train.csv",
    url=f"{_BANKING}/train.csv",
    sha256="b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b",
)
BANKING_TEST = Download(
    path="banking77/test.csv",
    url=f"{_BANKING}/test.csv",
    sha256="d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d",
)
