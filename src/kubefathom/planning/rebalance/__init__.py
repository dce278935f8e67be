"""Plans moves of running pods. Goals propose, `mobility` guards, and the placement engine predicts each landing."""
