package ai.rondo.internal.kernel;

/**
 * Where a {@link FusedCell} finds its vectors, all in one array. Work runs over whole machine
 * vectors, so each state, each row of sums and the parameters are followed by spare room.
 *
 * @param hidden H
 * @param slot the distance from h to c, and from c to the mask, in a row of states or gradients
 * @param statesStride the distance between rows of states, and between rows of their gradients
 * @param sumsStride the distance between rows of sums
 * @param peepholesAt where LSTM's P or SRU's V lies, or {@link #ABSENT}
 * @param biasAt where GRU's B lies, or {@link #ABSENT}; other cells' biases are in their sums
 */
public record CellLayout(
    CellForm form,
    int hidden,
    int slot,
    int statesStride,
    int sumsStride,
    int peepholesAt,
    int biasAt) {
  public static final int ABSENT = -1;
}
