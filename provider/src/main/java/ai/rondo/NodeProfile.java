package ai.rondo;

/**
 * What one node costs in a warm run.
 *
 * @param node the node's name or, if it has none, that of its first output
 * @param operator its operator, such as {@code LSTM} or {@code ai.rondo::SRU}
 * @param outputs the types and shapes of its outputs, such as {@code float[1,128]}
 * @param flops its floating-point operations; a multiply-add is two
 * @param nanos its mean time in nanoseconds; 0 if it is worked out once per set of input shapes
 * @param precision the narrowest numbers that its products use; since 0.3.0
 */
public record NodeProfile(
    String node, String operator, String outputs, long flops, long nanos, Precision precision) {}
