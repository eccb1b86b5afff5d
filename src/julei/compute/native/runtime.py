"""The part of Numba's C runtime that kernels need, in LLVM's language: allocating arrays.

One block holds Numba's record of an array (count of references, destructor, its argument, data,
size), and after that the data. The counting need not be atomic, since a block never leaves the
call that made it. The caller's arrays have no block.

Lists, strings, `reshape` and copying an array into a slice need more than this, so kernels do
without them. The build names the missing function if one is used.
"""

RUNTIME = """
%record = type { i64, ptr, ptr, ptr, i64 }

declare ptr @PyMem_RawMalloc(i64)
declare void @PyMem_RawFree(ptr)

define ptr @NRT_MemInfo_alloc_aligned(i64 %size, i32 %alignment) {
    %room = add i64 %size, 104  ; 40 bytes of record, and 64 to start the data on a cache line
    %block = call ptr @PyMem_RawMalloc(i64 %room)
    %failed = icmp eq ptr %block, null
    br i1 %failed, label %done, label %fill
fill:
    %latest = getelementptr i8, ptr %block, i64 104
    %data = call ptr @llvm.ptrmask(ptr %latest, i64 -64)
    %with_data = insertvalue %record { i64 1, ptr null, ptr null, ptr null, i64 0 }, ptr %data, 3
    %with_size = insertvalue %record %with_data, i64 %size, 4
    store %record %with_size, ptr %block
    br label %done
done:
    ret ptr %block
}

define void @NRT_incref(ptr %block) {
    %is_callers = icmp eq ptr %block, null
    br i1 %is_callers, label %done, label %count
count:
    %before = load i64, ptr %block
    %after = add i64 %before, 1
    store i64 %after, ptr %block
    br label %done
done:
    ret void
}

define void @NRT_decref(ptr %block) {
    %is_callers = icmp eq ptr %block, null
    br i1 %is_callers, label %done, label %count
count:
    %before = load i64, ptr %block
    %after = sub i64 %before, 1
    store i64 %after, ptr %block
    %is_unused = icmp eq i64 %after, 0
    br i1 %is_unused, label %free, label %done
free:
    call void @PyMem_RawFree(ptr %block)
    br label %done
done:
    ret void
}
"""
