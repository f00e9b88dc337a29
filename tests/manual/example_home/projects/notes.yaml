# A folder of reading notes, mostly in Chinese.
- title: 整理读书笔记
  model: deepseek-v4-flash
  pinned: true
  steps:
    - user: 把 reading/ 里的读书笔记按主题分类，再生成一个目录。不要改动笔记正文。
      at: 2026-07-11 12:30:00
    - bash: wc -m reading/*.md
      why: List the notes
      output: |2
          4210 reading/人月神话.md
          6875 reading/数据密集型应用系统设计.md
          2932 reading/乡土中国.md
          3518 reading/万历十五年.md
          1604 reading/设计心理学.md
         19139 total
    - think: 只有五篇，分三类就够了。移动文件会弄断已有的链接，所以只写目录。
      write: reading/目录.md
      content: |
        # 读书笔记

        ## 软件
        - [人月神话](人月神话.md)
        - [数据密集型应用系统设计](数据密集型应用系统设计.md)

        ## 历史与社会
        - [乡土中国](乡土中国.md)
        - [万历十五年](万历十五年.md)

        ## 设计
        - [设计心理学](设计心理学.md)
    - say: 五篇笔记分成了**软件**、**历史与社会**、**设计**三类，目录在 `reading/目录.md`。文件没有移动，原有的链接都还能用。
    - user: 我又加了两篇，更新一下目录。
      at: 2026-08-29 13:05:00
    - bash: git status --short
      why: Show what changed
      output: |
        ?? reading/重构.md
        ?? reading/江村经济.md
    - edit: reading/目录.md
      old: |2

        ## 历史与社会
      new: |
        - [重构](重构.md)

        ## 历史与社会
        - [江村经济](江村经济.md)
    - say: 《重构》放进了“软件”，《江村经济》放进了“历史与社会”。现在一共七篇。

- title: Convert the inbox to Markdown
  model: deepseek-v4-flash
  archived: true
  steps:
    - user: Convert everything in inbox/ to Markdown. Keep the originals.
      at: 2026-07-15 18:48:00
    - bash: for f in inbox/*; do pandoc "$f" -t gfm -o "${f%.*}.md"; done
      why: Convert the files
      output: |
        Unknown input format pdf
        Pandoc can convert to PDF, but not from PDF.
        [exit code: 21]
    - bash: pdftotext -layout inbox/warranty.pdf inbox/warranty.md && ls inbox/*.md | wc -l
      why: Convert the files
      output: "14"
    - say: All 14 files are converted, and the originals are untouched. `warranty.md` came from a PDF, so it has no headings.

- title: 快照隔离和可串行化的区别
  model: deepseek-v4-pro
  steps:
    - user: 看书没看懂，快照隔离和可串行化到底差在哪？给个具体的例子。
      at: 2026-08-09 13:20:00
    - think: 关键是写偏斜。用两个事务读同一批行、各改不同行的例子最直观。
      say: |
        差在**写偏斜**：两个事务读同一批数据，然后各自修改*不同*的行。

        假设规定至少要有一台服务器在线，现在 A、B 都在线：

        | 步骤 | 事务 1 | 事务 2 |
        |---|---|---|
        | 1 | 查到 2 台在线 | 查到 2 台在线 |
        | 2 | 下线 A | 下线 B |
        | 3 | 提交 | 提交 |

        快照隔离只检查两个事务是否写了同一行，所以都能提交，结果一台都不剩。可串行化会让其中一个失败。
    - user: 不换隔离级别的话怎么避免？
    - say: |
        把读到的行也锁住：

        ```sql
        select id from servers where online for update;
        ```

        这样事务 2 必须等事务 1 结束。不过它只能锁住已经存在的行。如果条件是“不存在某一行”，就要靠唯一约束。
    - user: 把这些记到笔记里。
    - edit: reading/数据密集型应用系统设计.md
      old: "## 事务"
      new: |
        ## 事务

        写偏斜：两个事务读同一批行，各改不同的行。快照隔离发现不了，可以用 `for update` 或可串行化。
    - say: 已经写在“事务”一节的开头。

- title: 国庆成都三日行程
  model: deepseek-flash
  steps:
    - user: 国庆去成都三天，带老人，不想太赶。帮我排个行程，存到 travel/ 里。
      at: 2026-09-20 12:02:00
    - write: travel/成都.md
      content: |
        # 成都三日

        | | 上午 | 下午 |
        |---|---|---|
        | 第一天 | 抵达，休息 | 人民公园喝茶 |
        | 第二天 | 熊猫基地 | 午休，傍晚逛望江楼 |
        | 第三天 | 金沙遗址 | 返程 |
    - say: |
        行程存在 `travel/成都.md`，每天只安排一个主要景点。

        - 熊猫基地尽量一开园就去，园区很大，建议坐观光车。
        - 假期门票多半要提前预约，开放时间请出发前再核实一次。

- title: 测试一下
  model: deepseek-flash
  deleted: 2026-09-28 03:10:00
  steps:
    - user: 测试一下，能收到吗？
      at: 2026-09-08 01:14:00
    - say: 能收到。需要我做什么？
