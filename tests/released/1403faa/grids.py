"""The grids whose results are in runs/. Every model family has weights there."""

SIZES = {"embedding_size": 4, "hidden_size": 6, "max_epochs": 2, "shortlist": 20}
GAN = {"rounds": 2, "critic_warmup": 2, "critic_filters": 2, "critic_embedding_size": 4}
LATENT = {"latent_size": 2}
TINY = {"all": SIZES, "gans": GAN, "vaes": LATENT}
SHARED = {"preset": "quick", "protocol": "texygen", "device": "cpu", "plugins": ["third_party.py"]}

GRIDS = [
    {
        "models": "lstm,transformer[heads=2],masked-diffusion,vaes,gans,"
        "disentangled-vae[joint=true,coupling=dot],remedied-vae[latent_size=2],"
        "autoencoder[latent_size=2,bidirectional=true],gsgan[critic_lstm_size=4]",
        "datasets": "scenes[size=100]",
        "metrics": "bleu,ppl,latent",
        "options": TINY,
    },
    {
        "models": "ngram",
        "datasets": "corpus.txt",
        "metrics": "realism,dataset-target,bleu,self-bleu,ppl,completion",
        "seeds": 2,
    },
    {
        "models": "gru,slots,bm25,bow-vae[latent_size=4,epochs=2]",
        "datasets": "forecasts",
        "metrics": "bleu,ppl,wordiness,retrieval",
    },
    {
        "models": "nearest,ded,ded-attn,ved-attn[latent_size=2,two_stage=true,first_stage_epochs=1],"
        "ved-vattn-zero[latent_size=2],ved-vattn-mean[latent_size=2]",
        "datasets": "scenes-pairs[size=100]",
        "metrics": "corpus-bleu",
        "options": {"all": SIZES},
    },
    {"models": "ngram", "datasets": "scenes[size=100]", "metrics": "bleu", "temperatures": [0.8]},
]
GRIDS = [grid | SHARED for grid in GRIDS]

# Each cell was killed in its last stage, which left the checkpoints in interrupted/.
INTERRUPTED = SHARED | {
    "models": "lstm,disentangled-vae[latent_size=2,grammar_epochs=1],seqgan[rounds=30,max_epochs=1]",
    "datasets": "scenes[size=100]",
    "metrics": "ppl",
    "options": {"all": SIZES | {"max_epochs": 4}, "seqgan": GAN | {"adversarial_batch": 4}},
}
