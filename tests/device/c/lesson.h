/* The body of a function that adapts `result`, learns from it, now and then forgets, and stores and restores the
 * learner's block. F(name) gives a function or a type. `Pupil` in `tests/fuzz/src/twins.rs` is its mirror. */
{
    uint8_t stored[12 + 4 * (96 + 6)];
    size_t size;
    F(result) adapted;
    F(adapt)(learner, result, &adapted);
    SHOW(&adapted);
    ++*turn;
    say(SUCCEEDS(F(learn)(learner, result, *turn % 3 == 0 ? 0 : *turn * 7 / 4 % (classes + 3))));
    if (*turn % 7 == 0) F(forget)(learner, 0);

    const uint8_t *const block = F(learner_block)(learner, &size);
    uint32_t checksum = 0;
    memcpy(stored, block, size);
    for (size_t at = 1; at <= 4; at++) checksum = checksum << 8 | stored[size - at];
    say(checksum);
    const size_t damaged = (size_t)*turn * 5 % (2 * size);
    if (damaged < size) {
        stored[damaged] ^= 1;
    } else {
        F(learner_reset)(learner);
    }
    say(SUCCEEDS(F(learner_restore)(learner, stored, size)));
    say((uint32_t)F(learner_examples)(learner));
}
