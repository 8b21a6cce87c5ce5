package ai.rondo.flink;

import java.io.IOException;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the timestamps of each key's steps. It counts the records whose order was evidently lost,
 * and warns of the first.
 */
final class OrderWatch {
  /** The name of the job's accumulator. */
  static final String COUNTER = "rondo-records-out-of-order";

  private static final Logger LOG = LoggerFactory.getLogger(StreamFunction.class);
  private static final String WAY_OUT =
      "Assign timestamps that rise within each key, and leave out"
          + " StreamFunction.withArrivalOrder()";

  private final ValueState<Long> latest;
  private final LongCounter outOfOrder;
  private final boolean batchMode;
  private final boolean sorted;
  private boolean toldOfNoTimestamps;

  /**
   * Starts to watch one subtask.
   *
   * @param latest the timestamp of the key's last step or reset
   * @param byEventTime whether the function sorts by timestamp, as batch mode always does
   */
  OrderWatch(RuntimeContext runtime, ValueState<Long> latest, boolean byEventTime) {
    this.latest = latest;
    outOfOrder = runtime.getLongCounter(COUNTER);
    batchMode =
        runtime instanceof StreamingRuntimeContext task && task.getJobType() == JobType.BATCH;
    sorted = batchMode || byEventTime;
  }

  /** Returns whether the current key has already taken a step or a reset at this time or later. */
  boolean hasPassed(long time) throws IOException {
    Long last = latest.value();
    return last != null && last >= time;
  }

  /** Notes that the current key takes a record with this timestamp, or with none. */
  void note(@Nullable Long time) throws IOException {
    if (time == null) {
      noteUntimed();
      return;
    }
    Long last = latest.value();
    if (last == null || time > last) {
      latest.update(time);
    } else if (time < last) {
      lost("a record with timestamp " + time + " came after one of its key with " + last);
    } else if (sorted) {
      lost("two records of one key have the timestamp " + time + ", so their order is a guess");
    }
  }

  private void noteUntimed() {
    if (batchMode) {
      lost("batch mode sorts each key's records by their timestamps, and these have none");
    } else if (!toldOfNoTimestamps) {
      toldOfNoTimestamps = true;
      LOG.info(
          "Rondo cannot check the order of records without timestamps. It is lost if one key's"
              + " records pass through several subtasks before keyBy. {}",
          WAY_OUT);
    }
  }

  private void lost(String evidence) {
    if (outOfOrder.getLocalValuePrimitive() == 0) {
      LOG.warn(
          "Rondo's results may be wrong: {}. {}. The accumulator {} counts such records",
          evidence,
          WAY_OUT,
          COUNTER);
    }
    outOfOrder.add(1L);
  }
}
