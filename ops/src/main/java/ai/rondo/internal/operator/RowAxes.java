package ai.rondo.internal.operator;

/**
 * The axes along which an operator keeps rows apart: joining the inputs of several runs along them
 * gives the outputs, joined, with the same bits. An input that has {@link #NONE}, or is not listed,
 * is one for all rows, as weights are.
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record RowAxes(int[] inputs, int[] outputs) {
  public static final int NONE = -1;

  /** The first axis of the first input and of the output. */
  public static final RowAxes FIRST = new RowAxes(new int[] {0}, new int[] {0});

  public int ofInput(int input) {
    return input < inputs.length ? inputs[input] : NONE;
  }
}
