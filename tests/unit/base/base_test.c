#include <stdlib.h>

#include "shared/base/color.h"
#include "shared/base/file.h"
#include "shared/base/machine.h"
#include "shared/base/memory.h"
#include "shared/base/pool.h"
#include "tests/unit/check.h"

static int make_folder(void **folder) {
    *folder = mkdtemp(bn_strdup("/tmp/bounce-test-XXXXXX"));
    return *folder == NULL;
}

static int remove_folder(void **folder) {
    bn_path_remove(*folder);
    free(*folder);
    return 0;
}

static void put(const char *root, const char *folder, const char *name, const char *text) {
    char *parent = bn_format("%s/%s", root, folder), *path = bn_format("%s/%s", parent, name);
    bn_error err;
    assert_true(bn_folder_create(parent, &err) && bn_file_replace(path, text, strlen(text), &err));
    free(parent);
    free(path);
}

static bn_cgroup_limits limits_under(const char *root) {
    char *membership = bn_format("%s/self", root);
    bn_cgroup_limits limits = bn_cgroup_read(membership, root);
    free(membership);
    return limits;
}

static void test_cgroup_v2_takes_the_tightest_ancestor(void **root) {
    put(*root, ".", "self", "0::/pods/worker\n");
    put(*root, "pods/worker", "cpu.max", "max 100000\n");
    put(*root, "pods/worker", "memory.max", "536870912\n");
    put(*root, "pods", "cpu.max", "150000 100000\n");
    put(*root, "pods", "memory.max", "max\n");
    assert_near(limits_under(*root).cpus, 1.5, 0);
    assert_int_equal(limits_under(*root).memory_bytes, 536870912);
    put(*root, "pods/worker", "memory.stat", "anon 4000\nfile 900000\nshmem 96\nanon_thp 7\n");
    assert_int_equal(limits_under(*root).used_bytes, 4096);
}

/* A container sees its own cgroup at the root of the mount, whatever path it is told. */
static void test_cgroup_v1_inside_a_container(void **root) {
    put(*root, ".", "self", "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n");
    put(*root, "cpu,cpuacct", "cpu.cfs_quota_us", "-1\n");
    put(*root, "cpu,cpuacct", "cpu.cfs_period_us", "100000\n");
    assert_true(isinf(limits_under(*root).cpus));
    put(*root, "cpu,cpuacct", "cpu.cfs_quota_us", "300000\n");
    put(*root, "memory", "memory.limit_in_bytes", "1000000\n");
    assert_near(limits_under(*root).cpus, 3, 0);
    assert_int_equal(limits_under(*root).memory_bytes, 1000000);
}

static void test_a_file_over_its_limit_is_refused(void **root) {
    put(*root, ".", "five", "12345");
    char *path = bn_format("%s/five", (char *)*root);
    bn_bytes bytes = {0};
    bn_error err;
    assert_false(bn_file_read(path, 4, &bytes, &err));
    assert_contains(err.text, "larger than 4 bytes");
    assert_true(bn_file_read(path, 5, &bytes, &err));
    assert_string_equal((char *)bytes.data, "12345");
    free(bytes.data);
    free(path);
}

static void count_call(void *calls, size_t index, uint32_t thread) { ((int *)calls)[index]++; }

static void test_a_pool_runs_each_task_once(void **state) {
    enum { MOST = 200 };
    bn_pool *pool = bn_pool_create(4);
    int calls[MOST] = {0};
    for (size_t count = 0; count <= MOST; count++) bn_pool_run(pool, count, count_call, calls);
    bn_pool_destroy(pool);
    for (int i = 0; i < MOST; i++) assert_int_equal(calls[i], MOST - i);
}

static void test_a_black_body_at_6500_kelvin_is_nearly_white(void **state) {
    bn_vec3 daylight = bn_rgb_from_kelvin(6500);
    assert_near(bn_luminance(daylight), 1, 1e-5);
    assert_near(daylight.x, 1, 0.06);
    assert_near(daylight.z, 1, 0.06);
}

int main(void) {
    const struct CMUnitTest base[] = {
        cmocka_unit_test_setup_teardown(test_cgroup_v2_takes_the_tightest_ancestor, make_folder,
                                        remove_folder),
        cmocka_unit_test_setup_teardown(test_cgroup_v1_inside_a_container, make_folder,
                                        remove_folder),
        cmocka_unit_test_setup_teardown(test_a_file_over_its_limit_is_refused, make_folder,
                                        remove_folder),
        cmocka_unit_test(test_a_pool_runs_each_task_once),
        cmocka_unit_test(test_a_black_body_at_6500_kelvin_is_nearly_white),
    };
    return cmocka_run_group_tests(base, NULL, NULL);
}
