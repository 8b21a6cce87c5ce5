package ai.rondo.flink;

import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/**
 * Runs a model on each record by itself, in streaming or batch mode. It keeps no state.
 *
 * @param <I> the records that come in
 * @param <O> the results that go out
 */
public final class ScoreFunction<I, O> extends ProcessFunction<I, O> {
  private static final long serialVersionUID = 1L;

  private final Scorer<I, O> scorer;

  /**
   * Makes the function.
   *
   * @param session the model
   * @param adapter turns records into inputs, and outputs into results
   * @param rejected the side output for each record that does not fit the model, with the reason
   */
  public ScoreFunction(
      SharedSession session, RecordAdapter<I, O> adapter, OutputTag<Tuple2<I, String>> rejected) {
    scorer = new Scorer<>(session, adapter, rejected);
  }

  @Override
  public void open(OpenContext context) {
    scorer.session();
  }

  @Override
  public void processElement(I record, Context context, Collector<O> results) {
    if (!scorer.isReset(record)) {
      scorer.score(record, scorer.session()::run, results, context::output);
    }
  }

  @Override
  public void close() {
    scorer.close();
  }
}
