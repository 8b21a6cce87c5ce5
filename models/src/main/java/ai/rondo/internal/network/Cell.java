package ai.rondo.internal.network;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kinds of recurrent layer. */
public enum Cell {
  RNN("h", "h"),
  GRU("zrn", "rzn"),
  LSTM("iofg", "ifgo"),
  SRU("", "");

  private final String onnxGates;
  private final String pytorchGates;

  /** Takes the order of the gates in each library, one letter for each. */
  Cell(String onnxGates, String pytorchGates) {
    this.onnxGates = onnxGates;
    this.pytorchGates = pytorchGates;
  }

  /** Returns the cell of PyTorch that has this many gates, if there is one. */
  static @Nullable Cell withGates(int gates) {
    return Stream.of(RNN, GRU, LSTM).filter(cell -> cell.gates() == gates).findFirst().orElse(null);
  }

  /** Returns the number of blocks of H rows in R, which SRU doesn't have. */
  public int gates() {
    return onnxGates.length();
  }

  /** Returns where PyTorch keeps the row that ONNX has at this position. */
  public int pytorchRow(int row, int hidden) {
    return pytorchGates.indexOf(onnxGates.charAt(row / hidden)) * hidden + row % hidden;
  }

  /** Returns the names of the states, in the order of the operator's inputs and outputs. */
  public List<String> states() {
    return switch (this) {
      case RNN, GRU -> List.of("h");
      case LSTM -> List.of("h", "c");
      case SRU -> List.of("c");
    };
  }
}
