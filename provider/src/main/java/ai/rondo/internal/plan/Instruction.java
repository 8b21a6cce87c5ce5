package ai.rondo.internal.plan;

import ai.rondo.graph.Node;
import ai.rondo.internal.kernel.WeightFormat;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.schema.Schema;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One line of a {@link Plan}. Values are named by slot, or {@link Plan#ABSENT}. */
public abstract sealed class Instruction {
  /** The slots that must hold their values until this instruction has run. */
  final int[] reads;

  final int[] outputs;

  private Instruction(int[] reads, int[] outputs) {
    this.reads = reads;
    this.outputs = outputs;
  }

  /** Runs an operator. */
  public static final class Apply extends Instruction {
    final String name;
    final String label;
    final String operatorName;
    final @Nullable Schema schema;
    final Operator operator;
    final boolean random;

    /** The narrowest format of its weights, or of those in its subgraphs. */
    final WeightFormat narrowest;

    final int[] inputs;
    final Map<String, Subplan> subplans;

    /** Keeps the node's names but not the node, whose attributes may hold weights. */
    public Apply(
        Node node,
        @Nullable Schema schema,
        Operator operator,
        WeightFormat format,
        int[] inputs,
        int[] outputs,
        Map<String, Subplan> subplans) {
      super(withCaptures(inputs, subplans.values()), outputs);
      this.name = node.name().isEmpty() ? node.output(0) : node.name();
      this.label = node.label();
      this.operatorName = node.operator();
      this.schema = schema;
      this.operator = operator;
      this.inputs = inputs;
      this.subplans = Map.copyOf(subplans);
      boolean anyRandom = operator.isRandom();
      for (Subplan subplan : subplans.values()) {
        anyRandom |= subplan.plan.isRandom();
        format = format.orNarrower(subplan.plan.narrowest());
      }
      this.random = anyRandom;
      this.narrowest = format;
    }

    private static int[] withCaptures(int[] inputs, Collection<Subplan> subplans) {
      int[] reads = inputs;
      for (Subplan subplan : subplans) {
        reads = IntStream.concat(Arrays.stream(reads), Arrays.stream(subplan.captures)).toArray();
      }
      return reads;
    }
  }

  /** Starts an {@code If}: goes on into the first branch, or jumps to the second. */
  public static final class Branch extends Instruction {
    final String label;
    final int otherwise;

    public Branch(String label, int condition, int otherwise) {
      super(new int[] {condition}, new int[0]);
      this.label = label;
      this.otherwise = otherwise;
    }
  }

  /** Ends a branch: hands its results to the outputs of the {@code If}, and jumps past that. */
  public static final class Join extends Instruction {
    final int next;

    public Join(int[] results, int[] outputs, int next) {
      super(results, outputs);
      this.next = next;
    }
  }

  /** The plan of a loop's body, whose last inputs are these slots of the plan around it. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  public record Subplan(Plan plan, int[] captures) {}
}
