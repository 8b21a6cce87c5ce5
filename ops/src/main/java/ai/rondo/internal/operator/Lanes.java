package ai.rondo.internal.operator;

/**
 * What a step that was prepared for one stream needs in order to run for many; see {@link
 * Step#inLanes}.
 */
public interface Lanes {
  int count();

  /** Returns the call for all lanes, from which more working memory may be taken. */
  Call call();

  /** Returns whether all lanes read this one buffer, which is then fixed. */
  boolean share(Buffer buffer);

  /** Returns a buffer with the lanes as its first axis, or the buffer itself if they share it. */
  Buffer stacked(Buffer buffer);
}
