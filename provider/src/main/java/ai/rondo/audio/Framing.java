package ai.rondo.audio;

/**
 * How audio is cut for a model.
 *
 * @param rate the model's rate in Hz, at which the other two count
 * @param frame the new samples in each step
 * @param context the earlier ones that precede them, which are zeros at first. A spectrum is that
 *     of both together
 * @since 0.3.0
 */
public record Framing(int rate, int frame, int context) {}
