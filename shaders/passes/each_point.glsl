// The entry point of passes that write one result for each point.

layout(local_size_x = GROUP_SIZE) in;
layout(binding = 0) writeonly uniform image2DArray u_result;

void process(int index);

void main() {
    int turn = int(gl_WorkGroupID.y * POINTS_PER_ROW + gl_GlobalInvocationID.x);
    if (turn < u_visit_count) process(visit_at(turn).index);
    report_faults();
}
